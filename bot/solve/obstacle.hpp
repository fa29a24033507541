#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "bot/solve/move.hpp"

namespace abibot {

/// A clause that says what a finding stands in the way of, short enough for a list of releases.
std::string obstacle_clause(const Finding& finding);

/// An installer lets a later command break what an earlier one required, but a plan must not. Gives an error for each
/// requirement that a moved distribution has or is the subject of, and that does not hold.
std::vector<Finding> unmet_requirements(const Judgement& judgement, const Moves& moves);

}  // namespace abibot
