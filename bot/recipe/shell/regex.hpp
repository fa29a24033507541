#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <regex.h>

namespace abibot {

/// A POSIX regular expression, as sed, grep and `[[ =~ ]]` take them.
class Regex {
 public:
  /// The start and the end of the match and of each group; both are 0 for a group that took no part.
  using Match = std::vector<std::pair<std::size_t, std::size_t>>;

  /// Nothing if it is malformed, unknown, or of a kind whose cost has no bound.
  static std::optional<Regex> compile(const std::string& pattern, bool extended, bool ignore_case = false);
  std::optional<Match> search(const std::string& text, std::size_t start = 0) const;

 private:
  std::shared_ptr<regex_t> compiled_;
};

}  // namespace abibot
