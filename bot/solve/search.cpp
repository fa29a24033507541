#include "bot/solve/search.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/system/fetch_queue.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/package_set.hpp"
#include "bot/solve/objection.hpp"
#include "bot/solve/obstacle.hpp"

namespace abibot {
namespace {

/// Options are listed for this many errors at each step, to find the one that has the fewest.
constexpr std::size_t kErrorsCompared = 8;
/// From this many broken distributions on, all are moved in one trial. Fewer may have a common remedy that is smaller.
constexpr std::size_t kMendedTogether = 4;

bool is_sdk_ahead(const Proposal& option) {
  return option.preference == Preference::forward && option.moves.front().kind == Move::Kind::sdk;
}

bool is_later_sdk(const Proposal& option, const Proposal& than) {
  return is_sdk_ahead(option) && option.moves.front().name == than.moves.front().name &&
         parse_python_version(option.moves.front().value) > parse_python_version(than.moves.front().value);
}

class Search {
 public:
  Search(const Readers& readers, const Judgement& start, const Judge& judge, const Goal& goal)
      : readers_(readers), goal_(goal), trials_(judge, start, goal.fixed) {}

  Solution run() && {
    start_fallback();
    const Trial* best = mend(start_);
    if (best == nullptr && goal_.accepts_part) best = mend_one_by_one();
    if (best != nullptr && best != &start_) conclude(*best);
    return std::move(solution_);
  }

 private:
  /// A trial of a crate waits for one compilation, so a spare core has time to review the revert that may be needed
  /// last.
  void start_fallback() {
    const auto error = std::ranges::find(start_.errors, Rule::binding_does_not_compile, &Finding::rule);
    if (error == start_.errors.end() || goal_.last_resort < Preference::revert || core_count() < 2) return;
    const auto situation = situation_of(start_, *error);
    const auto options =
        situation ? usable_options(start_, *situation, Preference::revert, true) : std::vector<Proposal>();
    if (options.empty() || options.front().preference != Preference::revert) return;
    Moves moves = start_.moves;
    extend(moves, options.front().moves);
    trials_.start_early(moves);
  }

  const Trial* mend(const Trial& from) {
    for (const bool takes_risks : {false, true}) {
      takes_risks_ = takes_risks;
      if (takes_risks && !std::exchange(met_risk_, false)) break;
      for (const Preference preference :
           {Preference::forward, Preference::nearest, Preference::revert, Preference::pair}) {
        if (preference > goal_.last_resort) break;
        budget_ = kTrialsForEachPreference;
        if (const Trial* found = descend(from, preference, true)) return found;
      }
    }
    return nullptr;
  }

  /// Mends the errors of one subject after another, and lets the rest stand.
  const Trial* mend_one_by_one() {
    std::map<std::pair<std::string, Rule>, ErrorKeys> groups;
    for (const Finding& error : start_.errors) {
      groups[{error.subject, error.rule}].merge(keys_of(error));
      tolerated_.merge(keys_of(error));
    }
    const Trial* best = &start_;
    std::size_t left = groups.size() > 1 ? kErrorsCompared : 0;
    for (const auto& [group, keys] : groups) {
      if (left == 0) break;
      --left;
      for (const ErrorKey& key : keys) tolerated_.erase(key);
      const Trial* found = mend(*best);
      if (found != nullptr) best = found;
      if (found == nullptr) tolerated_.insert(keys.begin(), keys.end());
    }
    solution_.out_of_budget = solution_.out_of_budget || groups.size() > kErrorsCompared;
    return best;
  }

  std::vector<const Finding*> obstacles_in(const Trial& trial) {
    std::vector<const Finding*> obstacles;
    for (const Finding& error : trial.errors) {
      if (!std::ranges::includes(tolerated_, keys_of(error))) obstacles.push_back(&error);
    }
    if (!obstacles.empty() || takes_risks_) return obstacles;
    for (const Finding& risk : trial.risks) obstacles.push_back(&risk);
    met_risk_ = met_risk_ || !obstacles.empty();
    return obstacles;
  }

  std::optional<Situation> situation_of(const Trial& trial, const Finding& error) const {
    const std::string target = targets_of(error).front();
    const Environment* environment = environment_with(trial.judgement.environments, target, error.subject);
    if (environment == nullptr) return std::nullopt;
    return Situation{error, *environment, environment_with(start_.judgement.before, target, error.subject),
                     environment_with(start_.judgement.environments, target, error.subject)};
  }

  /// The first step of a run takes the options that the earlier runs did not have first.
  std::vector<Proposal> usable_options(const Trial& trial, const Situation& situation, Preference limit,
                                       bool first_step) {
    Options options = options_for(readers_, situation);
    for (const auto& sentence : options.searched) add_once(solution_.searched[finding_id(situation.error)], sentence);
    const auto is_made = [&](const Move& move) {
      return std::ranges::any_of(trial.moves, [&](const Move& made) { return made.excludes(move); });
    };
    std::erase_if(options.list, [&](const Proposal& option) {
      return option.preference > limit || std::ranges::any_of(option.moves, is_made);
    });
    std::ranges::stable_sort(options.list, {}, [&](const Proposal& option) {
      return std::pair(!first_step || option.preference != limit, option.preference);
    });
    return std::move(options.list);
  }

  const Trial* descend(const Trial& from, Preference limit, bool first_step) {
    const auto obstacles = obstacles_in(from);
    if (obstacles.empty()) return &from;

    const Finding* chosen = nullptr;
    std::vector<Proposal> options;
    std::set<std::pair<std::string, Rule>> compared;
    for (const Finding* obstacle : obstacles) {
      if (compared.size() == kErrorsCompared || !compared.emplace(obstacle->subject, obstacle->rule).second) continue;
      const auto situation = situation_of(from, *obstacle);
      auto own = situation ? usable_options(from, *situation, limit, first_step) : std::vector<Proposal>();
      if (own.empty()) return nullptr;
      if (chosen != nullptr && own.size() >= options.size()) continue;
      chosen = obstacle;
      options = std::move(own);
    }
    if (const Trial* next = try_together(from, obstacles, limit)) {
      if (const Trial* found = descend(*next, limit, false)) return found;
    }
    return try_each(from, *chosen, options, limit);
  }

  const Trial* try_each(const Trial& from, const Finding& error, const std::vector<Proposal>& options,
                        Preference limit) {
    // An SDK that moves ahead may need its wheel to follow. If no wheel can be had, later releases only stray further.
    const Proposal* stranded = nullptr;
    for (const Proposal& option : options) {
      if (stranded != nullptr && is_later_sdk(option, *stranded)) continue;
      const Trial* next = try_option(from, error, option, limit);
      if (next == nullptr) continue;
      out_of_reach_.clear();
      if (const Trial* found = descend(*next, limit, false)) return found;
      std::string reason = obstacle_clause(*obstacles_in(*next).front());
      if (!out_of_reach_.empty() && is_sdk_ahead(option)) {
        stranded = &option;
        reason += fmt::format(", and {} would be unchecked. Later releases were not tried", out_of_reach_);
      }
      pass_over(from, error, option, reason);
    }
    return nullptr;
  }

  /// One bump can break more packages than a run has trials. So each is moved ahead to its first release that cheap
  /// evidence does not refute, all in one trial, which is returned if it has mended some errors and added none.
  const Trial* try_together(const Trial& from, const std::vector<const Finding*>& obstacles, Preference limit) {
    std::map<std::string, std::vector<const Finding*>> by_subject;
    for (const Finding* obstacle : obstacles) by_subject[obstacle->subject].push_back(obstacle);
    if (limit != Preference::forward || by_subject.size() < kMendedTogether || budget_ == 0) return nullptr;
    std::vector<std::vector<const Finding*>> groups;
    groups.reserve(by_subject.size());
    for (auto& [subject, errors] : by_subject) groups.push_back(std::move(errors));
    std::vector<Moves> chosen(groups.size());
    parallel_fetch(groups.size(), [&](std::size_t i) { chosen[i] = moves_ahead(from, groups[i]); }, kMostBinaryReaders);

    Moves moves = from.moves;
    for (const Moves& each : chosen) extend(moves, each);
    const Trial* next = moves.size() > from.moves.size() + 1 ? trial_of(moves) : nullptr;
    if (next == nullptr || !trials_.fault_of(*next, {}).empty()) return nullptr;
    const ErrorKeys before = keys_of(from.errors);
    const ErrorKeys after = keys_of(next->errors);
    return after.size() < before.size() && std::ranges::includes(before, after) ? next : nullptr;
  }

  /// For the errors of one distribution: the moves to its nearest later releases that nothing speaks against.
  Moves moves_ahead(const Trial& from, const std::vector<const Finding*>& errors) const {
    Moves moves;
    for (const Finding* error : errors) {
      const auto situation = situation_of(from, *error);
      if (!situation) continue;
      for (const Proposal& option : options_for(readers_, *situation).list) {
        const Move& move = option.moves.front();
        const auto excludes = [&](const Move& made) { return made.excludes(move); };
        if (option.preference != Preference::forward || move.kind != Move::Kind::wheel || move.name != error->subject ||
            std::ranges::any_of(from.moves, excludes) || std::ranges::any_of(moves, excludes) ||
            !objection_to(readers_.python, option, *situation, held_names(from, *situation, Preference::forward))
                 .empty())
          continue;
        moves.push_back(move);
        break;
      }
    }
    return moves;
  }

  /// The distributions that an option may not drag along.
  static Names held_names(const Trial& from, const Situation& situation, Preference limit) {
    Names held;
    for (const Move& move : from.moves) held.insert(move.name);
    for (const auto& name : situation.error.related) {
      if (limit == Preference::forward && situation.is_intended(PinKind::wheel, name)) held.insert(name);
    }
    return held;
  }

  /// The trial after the option, if the error is gone in it.
  const Trial* try_option(const Trial& from, const Finding& error, const Proposal& option, Preference limit) {
    Moves moves = from.moves;
    extend(moves, option.moves);
    if (budget_ == 0 && !trials_.has(moves)) {
      solution_.out_of_budget = true;
      return nullptr;
    }
    const Situation situation = *situation_of(from, error);
    std::string objection = objection_to(readers_.python, option, situation, held_names(from, situation, limit));
    const Trial* next = objection.empty() ? trial_of(moves) : nullptr;
    if (objection.empty())
      objection = next == nullptr ? "no edit of the files can make that change" : trials_.fault_of(*next, error);
    if (objection.empty()) return next;
    const Unchecked* gap = next != nullptr ? trials_.new_gap_in(*next) : nullptr;
    if (gap != nullptr && gap->out_of_reach()) out_of_reach_ = gap->what;
    pass_over(from, error, option, objection);
    return nullptr;
  }

  void pass_over(const Trial& from, const Finding& error, const Proposal& option, const std::string& reason) {
    if (&from != &start_ || option.moves.size() > 1) return;
    add_once(solution_.passed_over[finding_id(error)],
             fmt::format("Not {}: {}.", title_of(option.moves.front()), reason));
  }

  /// Null if the moves cannot be made.
  const Trial* trial_of(const Moves& moves) {
    const bool is_new = !trials_.has(moves);
    const Trial* trial = trials_.of(moves);
    if (is_new && trial != nullptr && budget_ > 0) --budget_;
    return trial;
  }

  /// The start's errors that would stand without the move, as far as that takes no trial: those of a distribution which
  /// is pinned to one version and lacks a symbol of providers that have not moved.
  Names errors_left_without(const Trial& trial, const Move& move) const {
    Names ids;
    if (trial.moves.size() < kMendedTogether || move.kind != Move::Kind::wheel) return ids;
    for (const Finding& error : start_.errors) {
      if (error.subject != move.name || error.rule != Rule::missing_symbol || targets_of(error) != move.targets)
        continue;
      const std::string& target = move.targets.front();
      const Environment* start = environment_with(start_.judgement.environments, target, move.name);
      const Environment* now = environment_with(trial.judgement.environments, target, move.name);
      const Installed* pinned = start != nullptr && now != nullptr ? start->find(move.name) : nullptr;
      if (pinned == nullptr || !pinned->is_pinned() || !parse_specifier(pinned->specifier).exact()) continue;
      const auto stays = [&](const std::string& name) {
        const Installed* before = start->find(name);
        const Installed* after = now->find(name);
        return before == nullptr ? after == nullptr : after != nullptr && before->file == after->file;
      };
      if (!error.related.empty() && std::ranges::all_of(error.related, stays)) ids.insert(finding_id(error));
    }
    return ids;
  }

  void conclude(const Trial& found) {
    const Trial* best = &found;
    std::map<std::string, Names> needed_for;
    for (std::size_t i = best->moves.size(); i-- > goal_.fixed.size();) {
      if (auto errors = errors_left_without(*best, best->moves[i]); !errors.empty()) {
        needed_for[key_of({best->moves[i]})] = std::move(errors);
        continue;
      }
      Moves fewer = best->moves;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      const Trial* without = fewer.size() == goal_.fixed.size() ? &start_ : trial_of(fewer);
      if (without == nullptr) continue;
      const auto obstacles = obstacles_in(*without);
      if (obstacles.empty() && trials_.fault_of(*without, {}).empty()) {
        best = without;
        continue;
      }
      for (const Finding* obstacle : obstacles) needed_for[key_of({best->moves[i]})].insert(finding_id(*obstacle));
    }
    solution_.moves.assign(best->moves.begin() + static_cast<std::ptrdiff_t>(goal_.fixed.size()), best->moves.end());
    for (const Move& move : solution_.moves) solution_.needed_for.push_back(needed_for[key_of({move})]);
    solution_.after = best->judgement.report;
  }

  const Readers& readers_;
  const Goal& goal_;
  Trials trials_;
  const Trial& start_ = trials_.start();
  /// The errors that may stand for now.
  ErrorKeys tolerated_;
  /// What the last trial that failed for want of a source could not read.
  std::string out_of_reach_;
  bool takes_risks_ = false;
  bool met_risk_ = false;
  std::size_t budget_ = 0;
  Solution solution_;
};

}  // namespace

Solution search(const Readers& readers, const Judgement& start, const Judge& judge, const Goal& goal) {
  return Search(readers, start, judge, goal).run();
}

}  // namespace abibot
