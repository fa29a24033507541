#include "abibot/elf.hpp"

namespace abibot {

void elf_fuzz(std::string_view input) {
  const ElfFacts facts = read_elf(input);
  for (const ElfSymbol& symbol : facts.imports) {
    const ElfVersion* version = facts.version(symbol);
    facts.provides(facts.name(symbol), symbol.hash, version != nullptr ? version->name : "");
  }
  facts.identity();
}

}  // namespace abibot
