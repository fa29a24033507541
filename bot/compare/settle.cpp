#include "bot/compare/settle.hpp"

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

}  // namespace

Report settle(const Report& base, Report head, bool head_read_less) {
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
      const auto alike = [&](const Unchecked& other) {
        return other.kind == item.kind && other.subject.kind == item.subject.kind;
      };
      if (std::ranges::any_of(head.unchecked, alike)) continue;
      item.what += " before this change";
      head.unchecked.push_back(item);
    }
  }
  for (const auto& finding : head_read_less ? std::vector<Finding>() : base.findings) {
    const auto id = finding_id(finding);
    add_part(findings, finding, Status::fixed,
             [&](const std::string& target) { return !after.contains({id, target}); });
  }
  head.findings = std::move(findings);
  return head;
}

bool reads_less(const Report& base, const Report& head) {
  std::set<std::string> known;
  for (const Unchecked& item : base.unchecked) known.insert(unchecked_id(item));
  return std::ranges::any_of(head.unchecked,
                             [&](const Unchecked& item) { return !known.contains(unchecked_id(item)); });
}

void drop_explained_items(Report& report) {
  for (const Finding& finding : report.findings) {
    if (finding.rule != Rule::unresolvable || finding.status != Status::added) continue;
    std::erase_if(report.unchecked, [&](const Unchecked& item) {
      const bool of_pin = item.subject.kind == Subject::Kind::distribution || item.subject.kind == Subject::Kind::image;
      return of_pin && item.subject.name == finding.subject;
    });
  }
}

Report merge_targets(const std::vector<Report>& reports) {
  Report merged;
  std::map<std::string, std::size_t> findings;
  std::map<std::pair<std::string, std::string>, std::size_t> unchecked;
  std::set<std::string> checked;
  for (const auto& report : reports) {
    for (const auto& finding : report.findings) {
      const auto key = fmt::format("{} {} {} {}\n{}", finding_id(finding), to_string(finding.status),
                                   to_string(finding.severity), finding.headline, finding.message);
      const auto [place, first] = findings.try_emplace(key, merged.findings.size());
      if (first) merged.findings.emplace_back(finding).targets.clear();
      auto& whole = merged.findings[place->second];
      add_targets(whole.targets, finding.targets);
      for (const auto& source : finding.evidence) add_once(whole.evidence, source);
    }
    for (const auto& item : report.unchecked) {
      const auto [place, first] = unchecked.try_emplace({item.what, item.reason}, merged.unchecked.size());
      if (first) merged.unchecked.emplace_back(item).targets.clear();
      add_targets(merged.unchecked[place->second].targets, item.targets);
    }
    for (const auto& sentence : report.checked) {
      if (checked.insert(sentence).second) merged.checked.push_back(sentence);
    }
    extend(merged.verify, report.verify);
    extend(merged.pins, report.pins);
  }
  return merged;
}

void apply_waivers(Report& report, const std::vector<Waiver>& waivers, std::string_view today) {
  for (auto& item : report.unchecked) {
    for (const auto& waiver : waivers) {
      if (!waiver.expired(today) && lower(waiver.id) == unchecked_id(item)) item.waived = waiver.reason;
    }
  }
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
