#pragma once

#include <cstdint>
#include <string_view>

#include "abibot/file_tree.hpp"

namespace abibot {

inline constexpr std::uint64_t kUnpackedCrateLimit = std::uint64_t{512} << 20;

/// The regular files of a `.crate` that the crate analyzer reads, by their paths below its top folder. Parses in the
/// calling process. Throws Error if the archive is damaged, too large, or has a path that leaves it.
FileTree unpack_crate(std::string_view bytes);

}  // namespace abibot
