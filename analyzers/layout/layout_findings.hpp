#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "analyzers/layout/type_change.hpp"

namespace abibot {

/// One binary and the two releases of a library that it meets.
struct LayoutCase {
  /// The binary's path, and the symbols that it takes from the library.
  std::string object;
  std::vector<std::string> imports;
  /// The two releases, as messages should call them.
  std::string built_with;
  std::string runs_on;
  /// Without it the release that it was built with is a guess, and nothing is an error.
  bool known = true;
  /// The imports of which a program holds a copy of the old size, as it does of a vtable that its inline code installs.
  std::vector<std::string> copied;
};

/// A `layout-mismatch` for each cause of a change that the imports reach, errors first. How many imports matched no
/// declaration is in each finding's evidence and in `checked`; if none matched, the binary is unchecked.
/// `subject`, `related` and `targets` are left to the caller.
Report find_layout_mismatches(const LayoutCase& binary, const ModelPair& models);

}  // namespace abibot
