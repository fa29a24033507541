#include "bot/jobs/suggestions.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/jobs/own_text.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/outline.hpp"

namespace abibot {
namespace {

std::optional<std::string> edited_line(const Suggestion& edit, const GitRepository& repository,
                                       const std::string& commit) {
  const std::string file = repository.read(commit, edit.location.file).value_or("");
  const std::vector<std::string_view> lines = split_lines(file);
  if (edit.location.line < 1 || static_cast<std::size_t>(edit.location.line) > lines.size()) return std::nullopt;
  std::string line(lines[static_cast<std::size_t>(edit.location.line) - 1]);
  const std::size_t start = line.find(edit.before, static_cast<std::size_t>(std::max(edit.location.column, 1)) - 1);
  if (start == std::string::npos || edit.before == edit.after) return std::nullopt;
  return line.replace(start, edit.before.size(), edit.after);
}

}  // namespace

std::vector<LineSuggestion> line_suggestions(const Report& report, const GitRepository& repository,
                                             const std::string& commit) {
  std::vector<const Finding*> findings;
  for (const Finding& finding : report.findings) {
    if (counts(finding)) findings.push_back(&finding);
  }
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding* a, const Finding* b) { return a->severity > b->severity; });

  std::vector<LineSuggestion> suggestions;
  std::set<std::pair<std::string, int>> seen;
  for (const Finding* finding : findings) {
    for (const Suggestion& edit : finding->suggestions) {
      if (suggestions.size() == kSuggestionLimit) return suggestions;
      if (!seen.emplace(edit.location.file, edit.location.line).second) continue;
      const auto line = edited_line(edit, repository, commit);
      if (!line) continue;
      // A click commits the block, so a line that cannot be shown exactly is not offered.
      if (plain(*line) != replace_all(*line, "\t", " ")) continue;
      const std::string block =
          replace_all(markdown_block(*line, "suggestion"), "\n" + plain(*line) + "\n", "\n" + *line + "\n");
      const std::string why =
          finding->headline + (finding->targets.empty() ? "" : " for " + name_targets(report, finding->targets)) + ".";
      suggestions.push_back(
          {edit.location, *line, fmt::format("**{}** {}\n\n{}", markdown(why), markdown(finding->fix), block)});
    }
  }
  return suggestions;
}

void publish_suggestions(Forge& forge, const PullRequest& pull, const std::vector<LineSuggestion>& suggestions) {
  if (suggestions.empty()) return;
  std::set<std::string> posted;
  for (const Comment& comment : forge.line_comments(pull.number)) {
    if (const auto text = read_own(forge, pull.number, comment)) posted.insert(text->purpose);
  }
  // Equal lines of one file, as of two variants with one pin, are told apart by their order.
  std::map<std::string, int> repeats;
  for (const LineSuggestion& suggestion : suggestions) {
    const std::string key =
        sha256_hex(suggestion.location.file + "\n" + std::string(trim(suggestion.line))).substr(0, 16);
    const std::string purpose = fmt::format("suggestion {} {}", key, ++repeats[key]);
    if (posted.contains(purpose)) continue;
    const LineComment comment{suggestion.location, own_body(forge, pull.number, purpose, suggestion.content)};
    optional_call([&] { forge.create_line_comment(pull.number, pull.head, comment); });
  }
}

}  // namespace abibot
