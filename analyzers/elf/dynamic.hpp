#pragma once

#include <cstdint>
#include <map>

#include "abibot/elf.hpp"
#include "analyzers/elf/elf_file.hpp"

namespace abibot {

/// The dynamic section by tag. As for the loader, the last entry of a tag counts.
using DynamicTags = std::map<std::int64_t, std::uint64_t>;

/// Fills the imports, exports and buckets. The facts' names and versions have to be there already.
void read_dynamic_symbols(const ElfFile& file, const DynamicTags& tags, ElfFacts& facts);

}  // namespace abibot
