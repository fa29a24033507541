#pragma once

#include <cstddef>
#include <string_view>

#include "bot/config/data_node.hpp"

namespace abibot {

inline constexpr std::size_t kYamlSizeLimit = std::size_t{4} << 20;
inline constexpr std::size_t kYamlDepthLimit = 64;
/// These two count what aliases expand to.
inline constexpr std::size_t kYamlNodeLimit = 500'000;
inline constexpr std::size_t kYamlTextLimit = std::size_t{32} << 20;

/// `text` is UTF-8 without a byte order mark, and holds at most one document. Aliases are expanded and merge keys
/// applied; entries keep their order, merged ones last. Throws LineError.
DataNode parse_yaml(std::string_view text);

}  // namespace abibot
