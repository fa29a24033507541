#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>

#include "bot/service/job_store.hpp"
#include "tests/support/testing.hpp"

namespace abibot {

/// An empty database of the kind that the parameter names, under a clock that the test sets.
class StoreTest : public testing::TestWithParam<std::string> {
 protected:
  StoreTest();

  /// Each call is a new connection, as of another process.
  std::unique_ptr<Database> connect();
  std::unique_ptr<JobStore> open() { return std::make_unique<JobStore>(connect()); }
  void pass(std::chrono::milliseconds time) { now_ = now_.load() + time; }
  /// While it is set, transactions fail.
  std::atomic<bool>& outage() { return outage_; }

 private:
  TemporaryFolder folder_;
  std::string url_;
  /// A Monday, at midnight.
  std::atomic<Instant> now_{std::chrono::sys_days(std::chrono::year(2027) / 1 / 4)};
  std::atomic<bool> outage_ = false;
};

/// A job for a push. The repository is the lane up to its `#`.
QueuedJob push_job(const std::string& delivery, const std::string& lane, const std::string& revision = "c1");

/// Waits until the condition holds. False if it still does not after a minute.
bool eventually(const std::function<bool()>& condition);

}  // namespace abibot
