#include "bot/solve/trials.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/solve/obstacle.hpp"

namespace abibot {

bool is_new_error(const Finding& finding) {
  return counts(finding) && finding.severity == Severity::error;
}

ErrorKeys keys_of(const Finding& finding) {
  ErrorKeys keys;
  for (const auto& target : targets_of(finding)) keys.emplace(finding_id(finding), target);
  return keys;
}

ErrorKeys keys_of(const std::vector<Finding>& findings) {
  ErrorKeys keys;
  for (const Finding& finding : findings) keys.merge(keys_of(finding));
  return keys;
}

std::string key_of(const Moves& moves) {
  std::vector<std::string> keys;
  keys.reserve(moves.size());
  for (const Move& move : moves) keys.push_back(title_of(move) + join(move.targets, " "));
  std::ranges::sort(keys);
  return join(keys, "\n");
}

Trials::Trials(const Judge& judge, const Judgement& start, const Moves& made) : judge_(judge), start_{made, start} {
  for (const Finding& finding : start.report.findings) {
    if (is_new_error(finding)) start_.errors.push_back(finding);
    known_.insert(finding_id(finding));
  }
  if (!made.empty()) extend(start_.errors, unmet_requirements(start, made));
  for (const Unchecked& item : start.report.unchecked) known_.insert(unchecked_id(item));
}

const Trial* Trials::of(const Moves& moves) {
  const auto [entry, first] = trials_.try_emplace(key_of(moves));
  if (!first) return entry->second.get();
  auto early = early_.extract(entry->first);
  auto judgement = early ? early.mapped().get() : judge_(moves);
  if (!judgement) return nullptr;
  Trial& trial = *(entry->second = std::make_unique<Trial>(Trial{moves, *std::move(judgement)}));
  for (const Finding& finding : trial.judgement.report.findings) {
    const bool risky = finding.rule == Rule::layout_mismatch || finding.rule == Rule::cuda_mismatch ||
                       finding.rule == Rule::missing_library || finding.rule == Rule::missing_symbol;
    if (is_new_error(finding)) {
      trial.errors.push_back(finding);
    } else if (risky && counts(finding) && !known_.contains(finding_id(finding))) {
      trial.risks.push_back(finding);
    }
  }
  for (Finding& unmet : unmet_requirements(trial.judgement, moves)) {
    if (!was_unmet_before(unmet)) trial.errors.push_back(std::move(unmet));
  }
  return &trial;
}

void Trials::start_early(const Moves& moves) {
  early_.emplace(key_of(moves), std::async(std::launch::async, judge_, moves));
}

const Unchecked* Trials::new_gap_in(const Trial& trial) const {
  for (const Unchecked& item : trial.judgement.report.unchecked) {
    // A step that is not understood is listed whenever a library moves, and hides no finding.
    const bool opaque_step = item.subject.kind == Subject::Kind::step && item.kind == Unchecked::Kind::opaque;
    if (!opaque_step && !known_.contains(unchecked_id(item))) return &item;
  }
  return nullptr;
}

std::string Trials::fault_of(const Trial& trial, const Finding& error) const {
  if (const Unchecked* gap = new_gap_in(trial))
    return fmt::format("{} would be unchecked ({})", gap->what, gap->reason);
  const ErrorKey key{finding_id(error), targets_of(error).front()};
  const auto same =
      std::ranges::find_if(trial.errors, [&](const Finding& each) { return keys_of(each).contains(key); });
  return same != trial.errors.end() ? obstacle_clause(*same) : "";
}

/// A project may install against a requirement on purpose, as with `--no-deps`.
bool Trials::was_unmet_before(const Finding& unmet) const {
  const auto& earlier = start_.judgement.before.empty() ? start_.judgement.environments : start_.judgement.before;
  const Environment* environment = environment_with(earlier, targets_of(unmet).front(), unmet.subject);
  if (environment == nullptr) return false;
  const Installed* dependent = environment->find(unmet.entity);
  const Installed* required = environment->find(unmet.subject);
  return dependent != nullptr && required != nullptr &&
         std::ranges::any_of(dependent->requirements, [&](const Requirement& each) {
           return each.name == required->name && !meets(*required, each.specifier);
         });
}

}  // namespace abibot
