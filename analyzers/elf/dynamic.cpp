#include "analyzers/elf/dynamic.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

namespace abibot {
namespace {

constexpr std::uint64_t kSymbolLimit = kElfTableLimit / sizeof(Elf64_Sym);

std::uint64_t tag_or_zero(const DynamicTags& tags, std::int64_t tag) {
  const auto entry = tags.find(tag);
  return entry == tags.end() ? 0 : entry->second;
}

/// The symbols that the file's hash table lets the loader find.
struct HashedSymbols {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  /// With DT_GNU_HASH, a word for each symbol from `first`, which saves hashing its name.
  std::string_view hashes;
};

HashedSymbols hashed_symbols(const ElfFile& file, const DynamicTags& tags) {
  constexpr std::string_view kWhat = "the symbol hash table";
  const auto word = [&](std::string_view table, std::uint64_t index) -> std::uint64_t {
    return record_at<std::uint32_t>(table, index * 4, kWhat);
  };
  if (!tags.contains(DT_GNU_HASH)) {
    return tags.contains(DT_HASH) ? HashedSymbols{0, word(file.from(tags.at(DT_HASH), kWhat), 1)} : HashedSymbols{};
  }
  const auto table = file.from(tags.at(DT_GNU_HASH), kWhat).substr(0, kElfTableLimit);
  const auto first = word(table, 1);
  const auto buckets = 4 + 2 * word(table, 2);
  const auto chains = buckets + word(table, 0);
  std::uint64_t last = 0;
  for (auto bucket = buckets; bucket < chains; ++bucket) last = std::max(last, word(table, bucket));
  if (last == 0) return {};
  if (last < first) throw corrupt_elf("the symbol hash table is not consistent");
  while ((word(table, chains + last - first) & 1) == 0) ++last;
  return {first, last + 1, table.substr(chains * 4)};
}

enum class SymbolUse : char { none, bound, copied };

/// How relocations use each symbol. The loader looks up no other.
std::vector<SymbolUse> symbol_uses(const ElfFile& file, const DynamicTags& tags) {
  const std::uint32_t copy = file.header().e_machine == EM_AARCH64 ? R_AARCH64_COPY : R_X86_64_COPY;
  std::vector<SymbolUse> uses;
  const auto scan = [&](std::int64_t address, std::int64_t size, std::uint64_t relative) {
    if (!tags.contains(address)) return;
    const auto table = file.table(tags.at(address), tag_or_zero(tags, size), "a relocation table");
    for (auto i = relative; i < table.size() / sizeof(Elf64_Rela); ++i) {
      const auto info = record_at<Elf64_Rela>(table, i * sizeof(Elf64_Rela), "a relocation table").r_info;
      const std::uint64_t symbol = ELF64_R_SYM(info);
      if (symbol == 0 || ELF64_R_TYPE(info) == 0) continue;
      if (symbol >= kSymbolLimit) throw corrupt_elf("a relocation names a symbol that is not there");
      if (symbol >= uses.size()) uses.resize(symbol + 1);
      uses[symbol] = std::max(uses[symbol], ELF64_R_TYPE(info) == copy ? SymbolUse::copied : SymbolUse::bound);
    }
  };
  scan(DT_RELA, DT_RELASZ, tag_or_zero(tags, DT_RELACOUNT));
  scan(DT_JMPREL, DT_PLTRELSZ, 0);
  return uses;
}

bool is_global(const Elf64_Sym& symbol) {
  const int binding = ELF64_ST_BIND(symbol.st_info);
  const int visibility = ELF64_ST_VISIBILITY(symbol.st_other);
  return (binding == STB_GLOBAL || binding == STB_WEAK || binding == STB_GNU_UNIQUE) &&
         (visibility == STV_DEFAULT || visibility == STV_PROTECTED);
}

bool is_definition(const Elf64_Sym& symbol) {
  const int type = ELF64_ST_TYPE(symbol.st_info);
  return symbol.st_shndx != SHN_UNDEF && (symbol.st_value != 0 || symbol.st_shndx == SHN_ABS || type == STT_TLS) &&
         type != STT_SECTION && type != STT_FILE;
}

/// A counting sort, so that the time is linear.
void store_exports(const std::vector<ElfSymbol>& exports, ElfFacts& facts) {
  const std::size_t count = std::bit_ceil(exports.size() + 1);
  const auto bucket_of = [&](const ElfSymbol& symbol) { return symbol.hash / 2 & (count - 1); };
  facts.buckets.assign(count + 1, 0);
  for (const auto& symbol : exports) ++facts.buckets[bucket_of(symbol)];
  std::partial_sum(facts.buckets.begin(), facts.buckets.end(), facts.buckets.begin());
  std::vector<ElfSymbol> sorted(exports.size());
  for (const auto& symbol : exports) sorted[--facts.buckets[bucket_of(symbol)]] = symbol;
  facts.exports.assign(sorted);
}

}  // namespace

void read_dynamic_symbols(const ElfFile& file, const DynamicTags& tags, ElfFacts& facts) {
  if (!tags.contains(DT_SYMTAB)) throw corrupt_elf("it has no symbol table");
  const auto hashed = hashed_symbols(file, tags);
  auto uses = symbol_uses(file, tags);
  const auto count = std::max<std::uint64_t>(hashed.end, uses.size());
  const auto symbols = file.table(tags.at(DT_SYMTAB), count * sizeof(Elf64_Sym), "the symbol table");
  const auto versions =
      tags.contains(DT_VERSYM) ? file.table(tags.at(DT_VERSYM), count * 2, "the version table") : std::string_view();
  uses.resize(count);

  std::vector<ElfSymbol> imports;
  std::vector<ElfSymbol> exports;
  exports.reserve(hashed.end - hashed.first);
  for (std::uint64_t i = 1; i < count; ++i) {
    const auto entry = record_at<Elf64_Sym>(symbols, i * sizeof(Elf64_Sym), "the symbol table");
    if (!is_global(entry)) continue;
    if (entry.st_name >= facts.names.size()) throw corrupt_elf("a symbol's name lies outside the string table");
    const std::uint16_t version = versions.empty() ? 0 : record_at<std::uint16_t>(versions, i * 2, "the version table");
    ElfSymbol symbol{entry.st_name, 0, static_cast<std::uint16_t>(version & 0x7fff), 0};
    if (symbol.version > 1 && facts.version(symbol) == nullptr) throw corrupt_elf("a symbol has an unknown version");
    if (ELF64_ST_BIND(entry.st_info) == STB_WEAK) symbol.flags |= ElfSymbol::weak;
    if ((version & 0x8000) != 0) symbol.flags |= ElfSymbol::hidden;

    const bool findable = i >= hashed.first && i < hashed.end;
    symbol.hash = findable && !hashed.hashes.empty()
                      ? record_at<std::uint32_t>(hashed.hashes, (i - hashed.first) * 4, "the symbol hash table") & ~1U
                      : symbol_hash(facts.name(symbol));
    if (findable && is_definition(entry)) exports.push_back(symbol);
    if (uses[i] == SymbolUse::copied) symbol.flags |= ElfSymbol::copied;
    if (uses[i] == SymbolUse::copied || (uses[i] == SymbolUse::bound && entry.st_shndx == SHN_UNDEF)) {
      imports.push_back(symbol);
    }
  }
  facts.imports.assign(imports);
  store_exports(exports, facts);
}

}  // namespace abibot
