#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "bot/forge/forge.hpp"
#include "bot/sources/git.hpp"

namespace abibot {

/// A plan that edits more lines gets no suggestions.
inline constexpr std::size_t kSuggestionLimit = 10;

struct LineSuggestion {
  Location location;
  /// Tells it from other suggestions, wherever its line has moved.
  std::string key;
  /// Markdown, with the `suggestion` block.
  std::string content;
};

/// The report's plan as suggestions on lines of `commit`, one a line. There are none unless together they are the whole
/// plan, since a part of it was never tried.
std::vector<LineSuggestion> line_suggestions(const Report& report, const GitRepository& repository,
                                             const std::string& commit);

/// Leaves the pull request with these suggestions, or with none if the forge refuses one. Any other that abibot has
/// made loses its block, and its thread is resolved.
void publish_suggestions(Forge& forge, const PullRequest& pull, const std::vector<LineSuggestion>& suggestions);

}  // namespace abibot
