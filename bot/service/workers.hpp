#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "bot/service/attempt.hpp"
#include "bot/service/job_store.hpp"
#include "bot/service/log.hpp"
#include "bot/service/metrics.hpp"

namespace abibot {

/// Runs the store's jobs, each on a thread of its own. One further thread makes all calls to the store, so a job's
/// lease is renewed however busy or stuck the job is.
class Workers {
 public:
  /// No repository gets all of `count` workers, unless there is only one.
  Workers(std::size_t count, AttemptLimits limits, JobRunner runner, JobStore& store, const Log& log, Metrics& metrics);
  /// Stops the running jobs and gives them back, which does not count against them.
  ~Workers();

  /// Looks for jobs now, instead of at the next poll.
  void wake();
  /// Takes no more jobs.
  void begin_drain();
  /// Whether it has begun to drain and no job is left running.
  bool drained() const { return drained_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Running {
    QueuedJob job;
    Clock::time_point started = Clock::now();
    Clock::time_point renewed = started;
    Lease lease = Lease::held;
    /// Set by `thread`, and read once `ended` is.
    Attempt attempt;
    std::atomic<bool> ended = false;
    std::jthread thread;
  };

  void dispatch(const std::stop_token& stop);
  void start_jobs();
  void renew_leases();
  void record_ended();
  void record(const Running& running);
  void survive_store_failure(const std::string& cause);

  std::size_t count_;
  AttemptLimits limits_;
  JobRunner runner_;
  JobStore& store_;
  const Log& log_;
  Metrics& metrics_;

  std::mutex mutex_;
  std::condition_variable woken_;
  bool news_ = false;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> drained_ = false;

  // These belong to the dispatching thread.
  std::list<Running> running_;
  std::string store_failure_;
  std::jthread dispatcher_;
};

}  // namespace abibot
