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
  /// It has syntax that only C++ has. An `extern "C"` block is no sign of either language.
  bool is_cxx = false;
  /// It has keywords or includes that came with C++20, outside any condition but its include guard.
  bool is_cxx20 = false;
  /// Macros that it defines or tests.
  std::set<std::string> macros;
  /// Words such as `ACME_EXPORT` that stand before a declaration.
  std::set<std::string> export_marks;
};

HeaderScan scan_header(std::string_view text);

/// Every identifier outside comments and literals.
std::set<std::string> identifiers_in(std::string_view text);

}  // namespace abibot
