#pragma once

#include <string>
#include <vector>

#include "analyzers/header/header_files.hpp"

namespace abibot {

/// How to read a set of headers, as far as their text tells. Each list starts with the headers that no other includes,
/// so that the rest are met where their authors meant them to be.
struct ReadingPlan {
  std::vector<std::string> cxx_headers;
  std::vector<std::string> c_headers;
  std::string cxx_standard = "gnu++17";
  std::string c_standard = "gnu17";
  /// The package's macros, and as `NAME=` the export marks that no header defines, as a build would have generated
  /// them.
  std::vector<std::string> defines;
};

/// Throws Error if there is no header to read, or the language or standard contradict each other.
ReadingPlan plan_reading(const HeaderFiles& files);

}  // namespace abibot
