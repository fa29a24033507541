#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/report.hpp"

namespace abibot {

/// A pasted text, searched for what config/symptoms.yaml knows.
class PastedText {
 public:
  explicit PastedText(std::string_view pasted);

  /// At most one for each rule.
  std::vector<Finding> known_failures() const;
  bool says_load_failed() const;
  /// Whether a distribution's or a module's name stands in it as a word, with `-` or `_`.
  bool names(std::string_view name) const;

 private:
  /// With one space for each run of white space; and the same in lower case.
  std::string text_;
  std::string folded_;
};

}  // namespace abibot
