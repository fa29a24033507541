#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/render/outline.hpp"
#include "bot/render/render.hpp"

namespace abibot {
namespace {

constexpr std::size_t kMostHeadlines = 2;
constexpr std::size_t kLongestHeadline = 300;

/// The headlines of the findings that count and have this severity, each with all of its targets.
std::vector<std::string> headline_sentences(const Report& report, const std::vector<Topic>& topics, Severity severity) {
  std::vector<std::pair<std::string, std::vector<std::string>>> headlines;
  for (const auto& topic : topics) {
    const Finding& finding = topic.lead();
    if (!counts(finding) || finding.severity != severity) continue;
    const auto text = shorten(finding.headline.empty() ? to_string(finding.rule) : finding.headline, kLongestHeadline);
    auto same = std::ranges::find_if(headlines, [&](const auto& other) { return other.first == text; });
    if (same == headlines.end()) same = headlines.insert(same, {text, {}});
    extend(same->second, finding.targets);
  }
  std::vector<std::string> sentences;
  for (const auto& [text, targets] : headlines) {
    if (sentences.size() == kMostHeadlines) {
      sentences.push_back(counted(headlines.size() - kMostHeadlines, fmt::format("more {}", to_string(severity))) +
                          " below.");
      break;
    }
    const auto names = name_targets(report, targets, contains(text, " not ") ? "or" : "and");
    sentences.push_back(text + (targets.empty() || report.targets.size() == 1 ? "." : " for " + names + "."));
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

std::string standing_sentence(const Report& report, const std::vector<std::string>& targets, std::string_view state) {
  const auto names = name_targets(report, targets);
  return fmt::format("{} {} {}.", names, contains(names, " and ") ? "are" : "is", state);
}

/// For a report in which nothing breaks. `standing` says that errors from before the change remain.
std::string calm_sentence(const Report& report, const std::vector<Topic>& topics, bool standing) {
  std::size_t waived = 0;
  std::vector<std::string> caveats;
  for (const auto& topic : topics) {
    waived += topic.lead().waived ? 1 : 0;
    if (counts(topic.lead()) && !topic.lead().caveat.empty())
      add_once(caveats, shorten(topic.lead().caveat, kLongestHeadline));
  }
  return fmt::format(
      "No {}{}{}{}{}.", standing ? "new " : "", caveats.empty() ? "ABI break found" : "break found between the pins",
      report.unchecked.empty() ? "" : " in what could be read",
      waived > 0 ? ", apart from " + counted(waived, "waived finding") : "",
      caveats.empty() ? "" : ", but " + prose_list(caveats, "and", kMostHeadlines) + ": rebuild what uses it");
}

/// Names the first item that is about a version which the change brings, if one is.
std::string unchecked_sentence(const Report& report) {
  std::set<std::string_view> brought;
  for (const PinState& pin : report.pins) {
    if (pin.after != pin.before && !pin.after.empty()) brought.insert(pin.after);
  }
  auto named = std::ranges::find_if(report.unchecked, [&](const Unchecked& item) {
    return std::ranges::any_of(brought, [&](std::string_view version) {
      return item.what.ends_with(version) || item.what.ends_with(std::string(version) + "`");
    });
  });
  if (named == report.unchecked.end()) named = report.unchecked.begin();
  const auto others = report.unchecked.size() - 1;
  return fmt::format("Could not check {}{}.", shorten(named->what, kLongestHeadline),
                     others > 0 ? ", nor " + counted(others, "other item") : "");
}

}  // namespace

std::string verdict_line(const Report& report) {
  const bool is_review = !report.base.empty();
  if (is_review && report.empty()) return "No native pin moves in this change.";

  const auto topics = topics_of(report);
  auto sentences = headline_sentences(report, topics, Severity::error);
  if (sentences.empty()) sentences = headline_sentences(report, topics, Severity::warning);
  if (sentences.empty() && !is_review) sentences = headline_sentences(report, topics, Severity::note);
  const auto standing = targets_with_error(topics, Status::existing);
  if (sentences.empty()) sentences = {calm_sentence(report, topics, !standing.empty())};

  auto fixed = targets_with_error(topics, Status::fixed);
  const auto broken = targets_with_error(topics, Status::added);
  std::erase_if(fixed, [&](const std::string& target) { return has(broken, target) || has(standing, target); });
  if (!fixed.empty()) sentences.push_back(standing_sentence(report, fixed, "fixed"));
  if (!standing.empty() && broken.empty()) sentences.push_back(standing_sentence(report, standing, "still broken"));
  if (verdict(report) == Verdict::incomplete) sentences.push_back(unchecked_sentence(report));
  return join(sentences, " ");
}

}  // namespace abibot
