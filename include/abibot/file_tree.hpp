#pragma once

#include <functional>
#include <map>
#include <string>

namespace abibot {

/// Regular files in memory: a normalised relative path with `/` separators, and the file's bytes.
using FileTree = std::map<std::string, std::string, std::less<>>;

}  // namespace abibot
