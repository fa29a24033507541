#include "bot/jobs/suggestions.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/secrets/secrets.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/jobs/own_text.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/outline.hpp"
#include "bot/sources/edits.hpp"

namespace abibot {
namespace {

constexpr std::string_view kSuggestionPurpose = "suggestion ";
constexpr std::string_view kWithdrawnPurpose = "withdrawn";

/// The headline of the gravest finding that counts and has its share of the plan on this line.
std::string reason_for(const Report& report, const Location& place) {
  const Finding* gravest = nullptr;
  for (const Finding& finding : report.findings) {
    const bool here = std::ranges::any_of(finding.suggestions, [&](const Suggestion& edit) {
      return edit.location.file == place.file && edit.location.line == place.line;
    });
    if (here && counts(finding) && (gravest == nullptr || finding.severity > gravest->severity)) gravest = &finding;
  }
  if (gravest == nullptr) return "This is a part of the review's patch.";
  const std::string why =
      gravest->headline + (gravest->targets.empty() ? "" : " for " + name_targets(report, gravest->targets)) + ".";
  return fmt::format("**{}** {}", markdown(why), markdown(gravest->fix));
}

/// Nothing unless the edits stay within the line, and a block can show exactly what a click would commit.
std::optional<LineSuggestion> suggestion_for(const Report& report, const GitRepository& repository,
                                             const std::string& commit, const std::vector<Suggestion>& edits) {
  const Location place{edits.front().location.file, edits.front().location.line};
  const auto files = edited_files(repository, commit, edits);
  if (!files || !files->contains(place.file)) return std::nullopt;
  const std::string text = repository.read(commit, place.file).value_or("");
  const std::vector<std::string_view> before = split_lines(text);
  const std::vector<std::string_view> after = split_lines(files->at(place.file));
  const auto index = static_cast<std::size_t>(place.line) - 1;
  // The line may become several, or none.
  if (index >= before.size() || after.size() + 1 < before.size() ||
      !std::equal(before.begin() + place.line, before.end(), after.end() - (std::ssize(before) - place.line))) {
    return std::nullopt;
  }
  std::string lines;
  for (std::size_t at = index; at < index + after.size() + 1 - before.size(); ++at) {
    if (plain(after[at]) != replace_all(after[at], "\t", " ")) return std::nullopt;
    lines += std::string(after[at]) + "\n";
  }
  if (conceal(lines) != lines) return std::nullopt;

  return LineSuggestion{
      place, sha256_hex(fmt::format("{}\n{}\n{}", place.file, before[index], lines)).substr(0, 16),
      fmt::format("{0}\n\n{1}suggestion\n{2}{1}\n", reason_for(report, place), markdown_fence(lines), lines)};
}

void withdraw(Forge& forge, std::int64_t number, const std::vector<std::int64_t>& comments) {
  if (comments.empty()) return;
  optional_call([&] { forge.resolve_threads(number, comments); });
  const std::string body = own_body(forge, number, kWithdrawnPurpose, "This suggestion no longer applies.");
  for (const std::int64_t id : comments) optional_call([&] { forge.edit_line_comment(id, body); });
}

}  // namespace

std::vector<LineSuggestion> line_suggestions(const Report& report, const GitRepository& repository,
                                             const std::string& commit) {
  if (!report.plan || !report.plan->commands.empty()) return {};
  std::map<Location, std::vector<Suggestion>> by_line;
  for (const Suggestion& edit : report.plan->edits) by_line[{edit.location.file, edit.location.line}].push_back(edit);
  if (by_line.size() > kSuggestionLimit) return {};

  std::vector<LineSuggestion> suggestions;
  // Equal lines of one file, as of two variants with one pin, are told apart by their order.
  std::map<std::string, int> repeats;
  for (const auto& [place, edits] : by_line) {
    auto suggestion = suggestion_for(report, repository, commit, edits);
    if (!suggestion) return {};
    suggestion->key += fmt::format(" {}", ++repeats[suggestion->key]);
    suggestions.push_back(std::move(*suggestion));
  }
  return suggestions;
}

void publish_suggestions(Forge& forge, const PullRequest& pull, const std::vector<LineSuggestion>& suggestions) {
  std::multimap<std::string, std::int64_t> posted;
  for (const Comment& comment : forge.line_comments(pull.number)) {
    const auto text = read_own(forge, pull.number, comment);
    if (text && text->purpose.starts_with(kSuggestionPurpose)) posted.emplace(text->purpose, comment.id);
  }
  std::vector<LineComment> added;
  std::vector<std::int64_t> kept;
  for (const LineSuggestion& suggestion : suggestions) {
    const std::string purpose = std::string(kSuggestionPurpose) + suggestion.key;
    if (const auto found = posted.find(purpose); found != posted.end()) {
      kept.push_back(found->second);
    } else {
      added.push_back({suggestion.location, own_body(forge, pull.number, purpose, suggestion.content)});
    }
  }
  const std::string summary =
      suggestions.size() == 1
          ? "This suggestion is the whole patch of the review."
          : fmt::format("Commit all {} suggestions together: they are one patch.", suggestions.size());
  if (!added.empty() && !optional_call([&] { forge.create_line_comments(pull.number, pull.head, summary, added); })) {
    kept.clear();
  }
  std::vector<std::int64_t> outdated;
  for (const auto& [purpose, id] : posted) {
    if (!has(kept, id)) outdated.push_back(id);
  }
  withdraw(forge, pull.number, outdated);
}

}  // namespace abibot
