#pragma once

#include <vector>

#include "abibot/elf.hpp"
#include "analyzers/elf/elf_file.hpp"

namespace abibot {

/// The kinds of GPU code in the file's CUDA fat binaries, from their entry headers alone. Throws Error if one is
/// damaged.
std::vector<GpuCode> read_gpu_code(const ElfFile& file);

}  // namespace abibot
