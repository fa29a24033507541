#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "abibot/bytes.hpp"
#include "abibot/elf.hpp"

namespace abibot {

/// Reads a file of `size` bytes that `stream` sends once, from start to end. A large one passes through a temporary
/// file and not through memory. Nothing if it is no ELF file.
std::optional<ElfFacts> read_streamed_elf(std::uint64_t size, const std::function<void(const Sink&)>& stream);

}  // namespace abibot
