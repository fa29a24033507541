#include "bot/service/attempt.hpp"

#include <algorithm>
#include <future>
#include <random>

#include <fmt/format.h>
#include <unistd.h>

namespace abibot {
namespace {

/// How far the work stands back for the receiver, in steps of `nice`.
constexpr int kJobNiceness = 10;
/// For telling a pull request of a failure, which takes a few requests.
constexpr std::chrono::minutes kTellingTime{10};

JobResult run_in_background(const std::function<JobResult(const std::stop_token&)>& run, std::chrono::seconds limit,
                            const std::stop_token& stop) {
  std::stop_source ending;
  const std::stop_callback forward(stop, [&] { ending.request_stop(); });
  auto work = std::async(std::launch::async, [&] {
    // On Linux this holds for the thread, and for the threads and programs that it starts.
    [[maybe_unused]] const int niceness = nice(kJobNiceness);
    return run(ending.get_token());
  });
  if (work.wait_for(limit) == std::future_status::ready) return work.get();
  ending.request_stop();
  auto result = work.get();
  if (result.outcome == JobResult::Outcome::done) return result;
  return {JobResult::Outcome::failed, fmt::format("the job was stopped at its limit of {} s", limit.count())};
}

}  // namespace

std::chrono::milliseconds retry_delay(std::int64_t earlier_failures) {
  const std::chrono::milliseconds doubled(std::int64_t{1000} << std::min<std::int64_t>(earlier_failures, 20));
  const auto most = std::min<std::chrono::milliseconds>(doubled, kLongestRetryDelay).count();
  std::random_device source;
  return std::chrono::milliseconds(std::uniform_int_distribution<std::int64_t>(most - most / 4, most)(source));
}

Attempt attempt_job(const JobRunner& runner, const QueuedJob& job, const AttemptLimits& limits,
                    const std::stop_token& stop) {
  using Outcome = JobResult::Outcome;
  const auto ran =
      job.crashes < kCrashLimit
          ? run_in_background([&](const auto& ending) { return runner.run(job, ending); }, limits.time, stop)
          : JobResult{Outcome::failed, fmt::format("the worker died {} times during this job", job.crashes)};
  if (ran.outcome == Outcome::done) return {Attempt::Result::done, ran.detail, ran.verdict};
  if (stop.stop_requested()) return {Attempt::Result::interrupted};
  if (ran.outcome == Outcome::retry && ran.retry_after.count() > 0) {
    return {.result = Attempt::Result::postponed, .detail = ran.detail, .delay = ran.retry_after};
  }

  Attempt again{.result = Attempt::Result::retried, .detail = ran.detail, .delay = retry_delay(job.failures)};
  if (ran.outcome == Outcome::retry && job.failures + 1 < limits.attempts) return again;

  const auto told = run_in_background(
      [&](const auto& ending) { return runner.report_failure(job, ran.detail, ending); }, kTellingTime, stop);
  if (told.outcome == Outcome::done) return {Attempt::Result::failed, ran.detail};
  if (stop.stop_requested()) return {Attempt::Result::interrupted};
  // While the forge is down the job stays, and when it is back the work itself is tried first.
  again.delay = std::max<std::chrono::milliseconds>(again.delay, told.retry_after);
  if (told.outcome == Outcome::retry && job.failures < limits.attempts + kTellingAttempts) return again;
  return {Attempt::Result::failed, fmt::format("{}; and reporting that failed: {}", ran.detail, told.detail)};
}

}  // namespace abibot
