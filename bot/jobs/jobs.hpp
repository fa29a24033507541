#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "bot/forge/account.hpp"
#include "bot/forge/event.hpp"
#include "bot/sources/sources.hpp"

// The service's way in. Each function scopes `settings` to the event's repository and adds the forge's host by itself.

namespace abibot {

struct JobResult {
  enum class Outcome {
    done,
    retry,   ///< The cause can pass. Also the outcome once `Settings::stop` is requested.
    failed,  ///< Trying again will not help.
  };

  Outcome outcome = Outcome::done;
  /// What was done, or the cause, in one line without secrets.
  std::string detail;
  /// The least wait that the forge asks for. A retry for this cause need not count as an attempt.
  std::chrono::seconds retry_after{0};
  /// `ok`, `warning`, `incomplete` or `error`, if a review was published.
  std::string verdict;
  /// Further work that this job found, whatever its outcome.
  std::vector<Event> follow_ups;
};

/// Does all that the event calls for. It may be cut off at any point and run again: nothing is posted twice.
/// While a source is unavailable the check is pending and the outcome is `retry`; the `last_attempt` fails the check.
JobResult run_event(const ForgeAccount& account, const Settings& settings, const Event& event,
                    bool last_attempt) noexcept;

/// Tells the pull request that abibot gave up on the event. `cause` is the last JobResult's detail, or the like.
/// It too may be run again.
JobResult report_failure(const ForgeAccount& account, const Settings& settings, const Event& event,
                         const std::string& cause) noexcept;

/// The cron expression for the report of stale pins, by the configuration on the repository's default branch; empty if
/// the report is off. It fetches no git objects. Throws Error.
std::string read_stale_schedule(const ForgeAccount& account, const Settings& settings, const Repository& repository);

}  // namespace abibot
