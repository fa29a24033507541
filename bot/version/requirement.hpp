#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace abibot {

/// A PEP 508 requirement: `name[extras] specifier ; marker` or `name[extras] @ url ; marker`.
struct Requirement {
  /// The name and the extras are normalised.
  std::string name;
  std::vector<std::string> extras;
  /// As written, without parentheses. It is valid for `parse_specifier`, and the marker for `marker_holds`.
  std::string specifier;
  std::string url;
  std::string marker;
  /// Where the specifier or URL starts in the parsed text, or where one would be written.
  std::size_t offset = 0;
};

/// Throws an Error that quotes the text and says what is wrong with it.
Requirement parse_requirement(std::string_view text);

/// Requires-Dist lines. A malformed one is left out.
std::vector<Requirement> parse_requirements(const std::vector<std::string>& lines);

}  // namespace abibot
