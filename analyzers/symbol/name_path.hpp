#pragma once

#include <string_view>
#include <vector>

// A glance at a symbol that needs no demangler: it reads the name once, without recursion, and so is safe outside the
// sandbox and quick enough for every export of a large library.

namespace abibot {

inline bool is_name_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         letter == '_' || letter == '$';
}

struct NamePath {
  /// The namespaces, classes and name, up to the first template arguments, constructor or operator. For a C name,
  /// that name without a trailing version such as `_v2`.
  std::vector<std::string_view> names;
  /// The mangled text after them.
  std::string_view rest;
};

/// Reuses the storage of `path`, whose views point into `symbol`.
void read_name_path(std::string_view symbol, NamePath& path);
NamePath name_path(std::string_view symbol);

}  // namespace abibot
