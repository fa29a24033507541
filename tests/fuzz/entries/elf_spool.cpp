#include "analyzers/elf/spool.hpp"

namespace abibot {

void elf_spool_fuzz(std::string_view input) {
  // The fuzzer's inputs are too short to have code that is left out, so each stands four times in the file.
  ElfSpool spool(4 * input.size());
  for (std::size_t i = 0; i < 4; ++i) spool.write(i * input.size(), input);
  spool.read();
}

}  // namespace abibot
