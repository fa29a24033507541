#pragma once

#include <functional>
#include <optional>

#include "bot/solve/edits.hpp"
#include "bot/solve/search.hpp"

// The solver's goal `mend`: one plan for all of a report's errors. Each function gives the report its `plan`, and each
// error its share as `fix` and `suggestions`. A report without a new error is left as it is.

namespace abibot {

/// Reviews a commit as the judgement's own was reviewed.
using Review = std::function<Judgement(const Snapshot&)>;

/// Edits the files of `head`.
void mend_repository(const Readers& readers, const Snapshot& head, const Review& review, Judgement& judgement);

/// For an environment of this machine, whose plan is commands.
void mend_environment(const Readers& readers, const Environment& environment, Report& report);

/// Reviews `head` with the moves written to its files; nothing if they cannot be written.
std::optional<Judgement> review_moves(const Readers& readers, const Snapshot& head, const Review& review,
                                      const Moves& moves);

/// The edits, patch and commands of moves that can be written.
Plan plan_of(const Config& config, const Snapshot& head, const Moves& moves);

}  // namespace abibot
