#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace abibot {

/// What a header's text shows before it is preprocessed.
struct HeaderScan {
  /// Between the quotes or angle brackets, whatever conditions stand around them.
  std::vector<std::string> includes;
  /// Those that stand outside any condition but its include guard.
  std::vector<std::string> certain_includes;
  /// Those that stand within braces, in a file that has opened a namespace.
  std::vector<std::string> nested_includes;
  bool has_namespace = false;
  /// All of it stands within a test for another system than Linux, or it starts by refusing any but such a one.
  bool is_foreign = false;
  /// It is nothing but an `#error`, as a withdrawn header is.
  bool is_withdrawn = false;
  /// It has syntax that only C++ has. An `extern "C"` block is no sign of either language.
  bool is_cxx = false;
  /// It has keywords or includes that came with C++20, outside any condition but its include guard.
  bool is_cxx20 = false;
  /// Macros that it defines or tests.
  std::set<std::string> macros;
  /// Macros that it defines as nothing, under whatever condition.
  std::set<std::string> empty_macros;
  /// Words such as `ACME_EXPORT` that stand before a declaration.
  std::set<std::string> export_marks;
};

HeaderScan scan_header(std::string_view text);

/// Every identifier outside comments and literals.
std::set<std::string> identifiers_in(std::string_view text);

}  // namespace abibot
