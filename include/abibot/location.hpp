#pragma once

#include <compare>
#include <string>

namespace abibot {

/// A place in a repository. Lines and columns count from 1, columns in bytes; 0 means unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  auto operator<=>(const Location&) const = default;
  void serialize(auto& archive) { archive(file, line, column); }
};

/// `file:line`, or the file alone.
inline std::string to_string(const Location& location) {
  return location.line > 0 ? location.file + ":" + std::to_string(location.line) : location.file;
}

}  // namespace abibot
