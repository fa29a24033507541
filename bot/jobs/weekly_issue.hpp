#pragma once

#include <string>

#include "bot/forge/forge.hpp"
#include "bot/jobs/job.hpp"
#include "bot/sources/git.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

struct WeeklyReport {
  /// Markdown of at most 60,000 bytes.
  std::string body;
  /// False if every pin is up to date and was checked. No issue is then opened, and an open one is closed.
  bool has_news = true;
};

/// Creates or edits the repository's one issue of stale pins. Returns a sentence on what was done.
std::string publish_weekly_issue(Forge& forge, const WeeklyReport& report);

/// Makes the report for the default branch, and publishes it.
std::string report_stale_pins(const Job& job);

/// Publishes from the command line: on the repository that CI names, else on the checkout's `origin`.
std::string post_weekly_issue(const Settings& settings, const GitRepository& checkout, const WeeklyReport& report);

}  // namespace abibot
