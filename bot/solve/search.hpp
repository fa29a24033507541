#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "bot/solve/options.hpp"
#include "bot/solve/trials.hpp"

// Finds moves after which no error is left.
//
// Requires: a judge that gives the same answer for the same moves.
// Method: a depth-first search, run once for each Preference with the options up to that one. It takes the error with
// the fewest options, skips those that cheap evidence refutes, and goes on from a trial only if that error is gone.
// Where many distributions are broken, it first moves all of them ahead in one trial. At the end, each move that the
// result can do without is dropped.
// Guarantees: the result's own trial had none of the errors to mend, no other error, and nothing newly unchecked that
// could hide one. It ends after at most kTrialsForEachPreference trials in each run.

namespace abibot {

inline constexpr std::size_t kTrialsForEachPreference = 32;

struct Goal {
  /// Moves that are made in any case, and that the start's judgement includes.
  Moves fixed;
  Preference last_resort = Preference::pair;
  /// If not all errors can be mended, mend those that can.
  bool accepts_part = true;
};

struct Solution {
  /// Without the fixed ones. Empty if no error could be mended.
  Moves moves;
  /// The review after them.
  Report after;
  /// For each move, the ids of the findings that stand without it.
  std::vector<Names> needed_for;
  /// By an error's id, a sentence for each option that was passed over, and on where releases were looked for.
  std::map<std::string, std::vector<std::string>> passed_over;
  std::map<std::string, std::vector<std::string>> searched;
  bool out_of_budget = false;
};

Solution search(const Readers& readers, const Judgement& start, const Judge& judge, const Goal& goal = {});

}  // namespace abibot
