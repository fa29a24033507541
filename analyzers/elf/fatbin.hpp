#pragma once

#include "abibot/elf.hpp"
#include "analyzers/elf/elf_file.hpp"

namespace abibot {

/// Sets `fat_binaries` and `gpu_code` from the entry headers of the file's CUDA fat binaries. Throws Error if one is
/// damaged.
void read_gpu_code(const ElfFile& file, ElfFacts& facts);

}  // namespace abibot
