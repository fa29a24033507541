#pragma once

#include <cstddef>
#include <string_view>

#include "bot/config/data_node.hpp"

namespace abibot {

inline constexpr std::size_t kTomlKeyPartLimit = 32;
inline constexpr std::size_t kTomlDepthLimit = 64;

/// Reads TOML 1.0 and the inline tables of 1.1. A table's entries are in the order of their keys. A value that is no
/// string keeps the text that it is written as. Throws LineError.
DataNode parse_toml(std::string_view text);

}  // namespace abibot
