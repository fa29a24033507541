#pragma once

#include <cstdint>

#include "abibot/elf.hpp"
#include "analyzers/elf/elf_file.hpp"

namespace abibot {

/// This many bytes of each segment stand in for a missing build id.
inline constexpr std::uint64_t kHashedSegmentStart = 16384;

/// `read_elf` on a file that is open already.
ElfFacts facts_of(ElfFile file, OpenedNames opened = OpenedNames::read);

}  // namespace abibot
