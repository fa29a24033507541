#pragma once

#include <string>

#include "abibot/report.hpp"
#include "bot/review/python/fit.hpp"

namespace abibot {

/// A clause that says what a finding stands in the way of, short enough for a list of releases.
std::string obstacle_clause(const Finding& finding);

/// No fit if the report has an error, unchecked if it has an unchecked item, else a fit.
Fit fit_from(const Report& report);

}  // namespace abibot
