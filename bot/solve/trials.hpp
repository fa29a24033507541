#pragma once

#include <future>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "bot/solve/move.hpp"

namespace abibot {

/// Whether a finding is one that a plan is to mend.
bool is_new_error(const Finding& finding);

/// A finding's id and one of its targets.
using ErrorKey = std::pair<std::string, std::string>;
using ErrorKeys = std::set<ErrorKey>;

ErrorKeys keys_of(const Finding& finding);
ErrorKeys keys_of(const std::vector<Finding>& findings);
/// Equal for the same moves in any order.
std::string key_of(const Moves& moves);

struct Trial {
  Moves moves;
  Judgement judgement;
  /// The new errors, and the requirements that the moves break.
  std::vector<Finding> errors;
  /// The new warnings that a better plan does without.
  std::vector<Finding> risks;
};

/// The reviews of one search. Each set of moves is judged once, and held to the start.
class Trials {
 public:
  /// `start` is the judgement after `made`. The judge must outlive the Trials.
  Trials(const Judge& judge, const Judgement& start, const Moves& made);

  const Trial& start() const { return start_; }
  bool has(const Moves& moves) const { return trials_.contains(key_of(moves)); }
  /// Null if the moves cannot be made.
  const Trial* of(const Moves& moves);
  /// Has the moves judged on another thread, in case that `of` is asked for them.
  void start_early(const Moves& moves);

  /// The first item that is unchecked in the trial and was not at the start.
  const Unchecked* new_gap_in(const Trial& trial) const;
  /// Why a trial is no progress on the error; empty if it is.
  std::string fault_of(const Trial& trial, const Finding& error) const;

 private:
  bool was_unmet_before(const Finding& unmet) const;

  const Judge& judge_;
  Trial start_;
  /// The ids of the start's findings and unchecked items.
  Names known_;
  std::map<std::string, std::unique_ptr<Trial>> trials_;
  std::map<std::string, std::future<std::optional<Judgement>>> early_;
};

}  // namespace abibot
