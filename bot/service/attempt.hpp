#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>

#include "bot/jobs/jobs.hpp"
#include "bot/service/queued_job.hpp"

// One attempt at a job, and what follows from how it went.

namespace abibot {

/// A job during which the whole service was killed this often is given up without another run.
inline constexpr std::int64_t kCrashLimit = 20;
inline constexpr std::chrono::minutes kLongestRetryDelay{15};
/// How many more attempts are made while the forge cannot be told of a failure: about three days' worth.
inline constexpr std::int64_t kTellingAttempts = 300;

/// What is done for a job. Neither function throws.
struct JobRunner {
  std::function<JobResult(const QueuedJob&, const std::stop_token&)> run;
  std::function<JobResult(const QueuedJob&, const std::string& cause, const std::stop_token&)> report_failure;
};

struct AttemptLimits {
  std::int64_t attempts = 10;
  std::chrono::seconds time = std::chrono::hours(1);
};

struct Attempt {
  enum class Result {
    done,
    failed,       ///< Given up, and the pull request was told if it could be.
    retried,      ///< Failed this time.
    postponed,    ///< The forge asked for a wait.
    interrupted,  ///< Stopped from outside.
  };

  Result result = Result::done;
  std::string detail;
  std::string verdict;
  /// Until the next attempt.
  std::chrono::milliseconds delay{0};
};

Attempt attempt_job(const JobRunner& runner, const QueuedJob& job, const AttemptLimits& limits,
                    const std::stop_token& stop);

/// Doubles from one second with each failure, less a random quarter at most, so that jobs that failed together part.
std::chrono::milliseconds retry_delay(std::int64_t earlier_failures);

}  // namespace abibot
