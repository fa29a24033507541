#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/render/outline.hpp"
#include "bot/render/render.hpp"

namespace abibot {
namespace {

constexpr std::size_t kMostHeadlines = 2;
constexpr std::size_t kLongestHeadline = 300;

/// The findings that one sentence speaks for: those with one cause, or else with one headline.
struct Headline {
  std::string cause;
  std::vector<std::string> clauses;
  std::vector<std::string> targets;
};

/// For the findings that count and have this severity.
std::vector<std::string> headline_sentences(const Report& report, const std::vector<Topic>& topics, Severity severity) {
  std::vector<Headline> headlines;
  for (const auto& topic : topics) {
    const Finding& finding = topic.lead();
    if (!counts(finding) || finding.severity != severity) continue;
    const auto clause =
        shorten(finding.headline.empty() ? to_string(finding.rule) : finding.headline, kLongestHeadline);
    auto same = std::ranges::find_if(headlines, [&](const Headline& other) {
      return other.cause == finding.cause && (!finding.cause.empty() || other.clauses.front() == clause);
    });
    if (same == headlines.end()) same = headlines.insert(same, {finding.cause});
    add_once(same->clauses, clause);
    extend(same->targets, finding.targets);
  }
  std::vector<std::string> sentences;
  for (const auto& [cause, clauses, targets] : headlines) {
    if (sentences.size() == kMostHeadlines) {
      sentences.push_back(counted(headlines.size() - kMostHeadlines, fmt::format("more {}", to_string(severity))) +
                          " below.");
      break;
    }
    sentences.push_back(
        fmt::format("{}{}{}{}.", cause.empty() ? "" : shorten(cause, kLongestHeadline) + ", and ",
                    cause.empty() && !sentences.empty() ? capitalized(clauses.front()) : clauses.front(),
                    targets.empty() || report.targets.size() == 1 ? "" : " for " + name_targets(report, targets),
                    clauses.size() > 1 ? fmt::format(" ({} more below)", clauses.size() - 1) : ""));
  }
  return sentences;
}

std::vector<std::string> targets_with_error(const std::vector<Topic>& topics, Status status) {
  std::vector<std::string> targets;
  for (const auto& topic : topics) {
    const Finding& finding = topic.lead();
    if (finding.severity == Severity::error && finding.status == status && !finding.waived)
      extend(targets, finding.targets);
  }
  return targets;
}

/// What the change mends, and what was broken before it and still is.
std::vector<std::string> standing_sentences(const Report& report, const std::vector<Topic>& topics) {
  const auto broken = targets_with_error(topics, Status::added);
  const auto standing = targets_with_error(topics, Status::existing);
  std::vector<std::string> whole;
  std::vector<std::string> partly;
  for (const auto& target : targets_with_error(topics, Status::fixed)) {
    if (!has(broken, target)) (has(standing, target) ? partly : whole).push_back(target);
  }
  std::vector<std::string> sentences;
  if (!whole.empty()) {
    sentences.push_back(fmt::format("{} {} fixed.", name_targets(report, whole),
                                    target_names(report, whole).size() > 1 ? "are" : "is"));
  }
  if (!partly.empty())
    sentences.push_back(fmt::format("The change mends an error in {}.", name_targets(report, partly)));
  if (!standing.empty() && broken.empty()) {
    sentences.push_back(fmt::format("An error from before this change remains in {}.", name_targets(report, standing)));
  }
  return sentences;
}

/// For a report in which nothing breaks.
std::string calm_sentence(const Report& report, const std::vector<Topic>& topics) {
  std::size_t waived = 0;
  std::vector<std::string> caveats;
  for (const auto& topic : topics) {
    waived += topic.lead().waived ? 1 : 0;
    if (counts(topic.lead()) && !topic.lead().caveat.empty())
      add_once(caveats, shorten(topic.lead().caveat, kLongestHeadline));
  }
  return fmt::format(
      "No {}{}{}{}{}.", targets_with_error(topics, Status::existing).empty() ? "" : "new ",
      caveats.empty() ? "ABI break found" : "break found between the pins",
      report.unchecked.empty() ? "" : " in what could be read",
      waived > 0 ? ", apart from " + counted(waived, "waived finding") : "",
      caveats.empty() ? "" : ", but " + prose_list(caveats, "and", kMostHeadlines) + ": rebuild what uses it");
}

/// Names the first item that is about something which the change moves, if one is.
std::string unchecked_sentence(const Report& report) {
  std::set<std::string_view> moved;
  for (const PinState& pin : report.pins) {
    if (pin.after != pin.before && !pin.after.empty()) moved.insert(pin.subject);
  }
  auto open = report.unchecked;
  std::erase_if(open, [](const Unchecked& item) { return item.waived.has_value(); });
  auto named = std::ranges::find_if(open, [&](const Unchecked& item) { return moved.contains(item.subject.name); });
  if (named == open.end()) named = open.begin();
  return fmt::format("Could not check {}{}.", shorten(named->what, kLongestHeadline),
                     open.size() > 1 ? ", nor " + counted(open.size() - 1, "other item") : "");
}

}  // namespace

std::string verdict_line(const Report& report) {
  const bool is_review = !report.base.empty();
  if (is_review && report.empty()) return "No native pin moves in this change.";

  const auto topics = topics_of(report);
  auto sentences = headline_sentences(report, topics, Severity::error);
  if (sentences.empty()) sentences = headline_sentences(report, topics, Severity::warning);
  // A note may be the answer about one file or one error, but not about all that is installed.
  if (sentences.empty() && !is_review && report.installs.empty())
    sentences = headline_sentences(report, topics, Severity::note);
  // A report that could read nothing gives no all-clear.
  const bool read_nothing = topics.empty() && report.checked.empty() && verdict(report) == Verdict::incomplete;
  if (sentences.empty() && !read_nothing) sentences = {calm_sentence(report, topics)};
  extend(sentences, standing_sentences(report, topics));
  if (verdict(report) == Verdict::incomplete) sentences.push_back(unchecked_sentence(report));
  return join(sentences, " ");
}

}  // namespace abibot
