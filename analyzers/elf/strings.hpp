#pragma once

#include <cstddef>

#include "abibot/elf.hpp"
#include "analyzers/elf/elf_file.hpp"

namespace abibot {

/// The most strings in one list of ElfStrings, and the longest of them.
inline constexpr std::size_t kElfStringCountLimit = 16384;
inline constexpr std::size_t kElfStringSizeLimit = 255;
/// Constant data passes through a buffer of this size.
inline constexpr std::size_t kElfStringPiece = std::size_t{128} << 10;

/// Searches the file's constant data, if the imports in `facts` show that it may hold something of interest.
ElfStrings read_strings(const ElfFile& file, const ElfFacts& facts, OpenedNames opened);

}  // namespace abibot
