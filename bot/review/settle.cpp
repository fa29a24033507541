#include "bot/review/settle.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// The highest severity for each key and target.
using Severities = std::map<std::pair<std::string, std::string>, Severity>;

std::vector<std::string> targets_or_none(const Finding& finding) {
  return finding.targets.empty() ? std::vector<std::string>{""} : finding.targets;
}

Severities severities_of(const Report& report) {
  Severities found;
  for (const auto& finding : report.findings) {
    std::vector<std::string> ids = {finding_id(finding)};
    // A skew's errors take the place of its one warning, which is then neither fixed by them nor new after them.
    if (finding.rule == Rule::sdk_runtime_skew)
      ids.push_back(finding_id({.rule = finding.rule, .subject = finding.subject}));
    for (const auto& id : ids) {
      for (const auto& target : targets_or_none(finding)) {
        auto& severity = found.try_emplace({id, target}, finding.severity).first->second;
        severity = std::max(severity, finding.severity);
      }
    }
  }
  return found;
}

/// Adds a copy of the finding for the targets that `chosen` accepts, if there are any.
void add_part(std::vector<Finding>& findings, const Finding& finding, Status status,
              const std::function<bool(const std::string&)>& chosen) {
  auto targets = targets_or_none(finding);
  std::erase_if(targets, std::not_fn(chosen));
  if (targets.empty()) return;
  auto& part = findings.emplace_back(finding);
  part.status = status;
  if (!finding.targets.empty()) part.targets = std::move(targets);
}

void add_targets(std::vector<std::string>& targets, const std::vector<std::string>& more) {
  for (const auto& target : more) {
    if (!target.empty() && (targets.empty() || targets.back() != target)) targets.push_back(target);
  }
}

using TargetsByFix = std::map<std::string, std::vector<std::string>>;

/// Says whom each fix is for. A group stands for its variants where they all have the same fix.
std::string fix_for_each(const TargetsByFix& by_fix) {
  const auto group_of = [](const std::string& target) { return target.substr(0, target.rfind('/')); };
  std::map<std::string, std::set<std::string>> fixes_of_group;
  for (const auto& [fix, targets] : by_fix) {
    for (const auto& target : targets) fixes_of_group[group_of(target)].insert(fix);
  }
  // A first way out that serves them all is said once.
  constexpr std::string_view kOr = "; or ";
  const std::string first = by_fix.begin()->first.substr(0, by_fix.begin()->first.find(kOr));
  const std::string lead = first + std::string(kOr);
  const bool shared = std::ranges::all_of(by_fix, [&](const auto& entry) { return entry.first.starts_with(lead); });
  std::vector<std::string> sentences;
  for (const auto& [fix, targets] : by_fix) {
    std::vector<std::string> names;
    for (const auto& target : targets)
      add_once(names, fixes_of_group[group_of(target)].size() == 1 && targets.size() > 1 ? group_of(target) : target);
    if (!fix.empty())
      sentences.push_back(fmt::format("for {}: {}", prose_list(names), fix.substr(shared ? lead.size() : 0)));
  }
  std::ranges::sort(sentences);
  if (shared) sentences.front().insert(0, first + ". Or ");
  std::ranges::transform(sentences, sentences.begin(), capitalized);
  return join(sentences, " ");
}

}  // namespace

Report settle(const Report& base, Report head, bool head_is_blind) {
  const auto before = severities_of(base);
  const auto after = severities_of(head);
  std::vector<Finding> findings;
  for (const auto& finding : head.findings) {
    const auto existed = [&, id = finding_id(finding)](const std::string& target) {
      const auto found = before.find({id, target});
      return found != before.end() && found->second >= finding.severity;
    };
    add_part(findings, finding, Status::added, std::not_fn(existed));
    add_part(findings, finding, Status::existing, existed);
  }
  if (std::ranges::any_of(
          findings, [](const Finding& finding) { return counts(finding) && finding.severity != Severity::note; })) {
    for (auto item : base.unchecked) {
      if (std::ranges::count(head.unchecked, item.reason, &Unchecked::reason) > 0) continue;
      item.what += " before this change";
      head.unchecked.push_back(item);
    }
  }
  for (const auto& finding : head_is_blind ? std::vector<Finding>() : base.findings) {
    const auto id = finding_id(finding);
    add_part(findings, finding, Status::fixed,
             [&](const std::string& target) { return !after.contains({id, target}); });
  }
  head.findings = std::move(findings);
  return head;
}

bool sees_less(const Report& base, const Report& head) {
  return std::ranges::any_of(head.unchecked, [&](const Unchecked& item) {
    return std::ranges::count(base.unchecked, item.what, &Unchecked::what) == 0;
  });
}

Report merge_targets(const std::vector<Report>& reports) {
  Report merged;
  std::map<std::string, std::size_t> findings;
  std::map<std::pair<std::string, std::string>, std::size_t> unchecked;
  std::map<std::size_t, TargetsByFix> fixes;
  std::set<std::string> checked;
  for (const auto& report : reports) {
    for (const auto& finding : report.findings) {
      const auto key = fmt::format("{} {} {} {}\n{}", finding_id(finding), to_string(finding.status),
                                   to_string(finding.severity), finding.headline, finding.message);
      const auto [place, first] = findings.try_emplace(key, merged.findings.size());
      if (first) merged.findings.emplace_back(finding).targets.clear();
      auto& whole = merged.findings[place->second];
      add_targets(whole.targets, finding.targets);
      add_targets(fixes[place->second][finding.fix], finding.targets);
      for (const auto& source : finding.evidence) add_once(whole.evidence, source);
      for (const auto& edit : finding.suggestions) add_once(whole.suggestions, edit);
    }
    for (const auto& item : report.unchecked) {
      const auto [place, first] = unchecked.try_emplace({item.what, item.reason}, merged.unchecked.size());
      if (first) merged.unchecked.push_back({item.what, item.reason});
      add_targets(merged.unchecked[place->second].targets, item.targets);
    }
    for (const auto& sentence : report.checked) {
      if (checked.insert(sentence).second) merged.checked.push_back(sentence);
    }
    extend(merged.verify, report.verify);
    extend(merged.pins, report.pins);
  }
  for (const auto& [place, by_fix] : fixes) {
    if (by_fix.size() > 1) merged.findings[place].fix = fix_for_each(by_fix);
  }
  return merged;
}

void apply_waivers(Report& report, const std::vector<Waiver>& waivers, std::string_view today) {
  for (auto& finding : report.findings) {
    if (finding.status == Status::fixed) continue;
    const auto id = finding_id(finding);
    for (const auto& waiver : waivers) {
      if (lower(waiver.id) != id) continue;
      if (waiver.expired(today)) {
        finding.message += fmt::format(" Its waiver ended on {}.", waiver.until);
      } else {
        finding.waived = waiver.reason;
        if (!waiver.until.empty()) finding.evidence.push_back("Waived until " + waiver.until + ".");
      }
    }
  }
}

}  // namespace abibot
