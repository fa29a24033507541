#pragma once

#include <string>

#include "abibot/stale_report.hpp"
#include "bot/forge/forge.hpp"
#include "bot/jobs/job.hpp"

namespace abibot {

/// Creates or edits the repository's one issue of stale pins, and returns a few words on what was done. A report
/// without news opens no issue, and closes an open one.
std::string publish_weekly_issue(Forge& forge, const StaleReport& report);

/// Makes the report for the default branch, and publishes it.
std::string report_stale_pins(const Job& job);

}  // namespace abibot
