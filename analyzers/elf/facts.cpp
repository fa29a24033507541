#include <algorithm>

#include <fmt/format.h>

#include "abibot/elf.hpp"
#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/text.hpp"

// Facts come back from a child process or the cache, so no offset in them is trusted.

namespace abibot {

std::uint32_t symbol_hash(std::string_view name) {
  std::uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);
  return hash & ~1U;
}

void ElfSymbols::assign(const std::vector<ElfSymbol>& symbols) {
  const auto* start = reinterpret_cast<const char*>(symbols.data());
  bytes_.assign(start, start + symbols.size() * sizeof(ElfSymbol));
}

std::string_view ElfFacts::name(const ElfSymbol& symbol) const {
  return symbol.name < names.size() ? names.c_str() + symbol.name : "";
}

const ElfVersion* ElfFacts::version(const ElfSymbol& symbol) const {
  const bool named = symbol.version > 1 && symbol.version < versions.size() && !versions[symbol.version].name.empty();
  return named ? &versions[symbol.version] : nullptr;
}

bool ElfFacts::defines_version(std::string_view version) const {
  return std::ranges::any_of(versions,
                             [&](const ElfVersion& own) { return own.library.empty() && own.name == version; });
}

bool ElfFacts::provides(std::string_view symbol, std::uint32_t hash, std::string_view version) const {
  if (buckets.size() < 2) return false;
  const std::size_t bucket = hash / 2 & (buckets.size() - 2);
  const auto end = std::min<std::size_t>(buckets[bucket + 1], exports.size());
  for (std::size_t i = buckets[bucket]; i < end; ++i) {
    const ElfSymbol& own = exports.begin()[i];
    if (own.hash != hash || name(own) != symbol) continue;
    const ElfVersion* node = this->version(own);
    // A reference without a version takes the default one, or the oldest, which has index 2.
    if (version.empty() ? own.version <= 2 || !own.is(ElfSymbol::hidden)
                        : (node != nullptr ? node->name == version : !own.is(ElfSymbol::hidden))) {
      return true;
    }
  }
  return false;
}

std::string ElfFacts::identity() const {
  Sha256 digest;
  digest.update(fmt::format("{}\n{}\n{}\n{}\n{}\n", machine, size, build_id, soname, join(needed, " ")));
  digest.update(names);
  return digest.hex();
}

}  // namespace abibot
