#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "bot/service/job_store.hpp"

namespace abibot {

/// The most jobs that wait in memory for the store.
inline constexpr std::size_t kIntakeLimit = 5000;

/// Stores jobs for many threads. Those that arrive during one commit share the next, and so share its wait for the
/// disk.
class Intake {
 public:
  enum class Result { stored, repeated, failed };
  /// `cause` says why it failed.
  using Done = std::function<void(Result result, const std::string& cause)>;

  explicit Intake(JobStore& store);

  /// Returns at once. `done` is called when the job is on disk or has failed, at the latest when the Intake ends.
  void submit(QueuedJob job, Done done);

 private:
  void commit_batches(const std::stop_token& stop);

  JobStore& store_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::vector<QueuedJob> jobs_;
  std::vector<Done> callers_;
  std::jthread thread_;
};

}  // namespace abibot
