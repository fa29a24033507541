#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "bot/forge/forge.hpp"
#include "bot/sources/git.hpp"

namespace abibot {

/// The most lines of one review that get a suggestion.
inline constexpr std::size_t kSuggestionLimit = 10;

struct LineSuggestion {
  Location location;
  /// The whole line as it should read.
  std::string line;
  /// Markdown, with the `suggestion` block.
  std::string content;
};

/// The edits of the findings that count, one a line, as far as `commit` has the text that they replace.
std::vector<LineSuggestion> line_suggestions(const Report& report, const GitRepository& repository,
                                             const std::string& commit);

/// Posts those that the pull request has never had, wherever their lines have moved since.
void publish_suggestions(Forge& forge, const PullRequest& pull, const std::vector<LineSuggestion>& suggestions);

}  // namespace abibot
