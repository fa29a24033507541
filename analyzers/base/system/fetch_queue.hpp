#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

namespace abibot {

/// The most jobs that wait on servers side by side, and the most requests that are under way to one server.
inline constexpr std::size_t kMostFetches = 100;

/// Runs jobs that mostly wait on a server, and that may add further jobs. Threads are started only while no job makes
/// progress, so jobs that find their results at hand cost one thread.
class FetchQueue {
 public:
  /// Safe for several threads.
  void add(std::function<void()> job);
  /// Returns when no job is left. Rethrows the first exception, after which no job is started.
  void run(std::size_t most_threads = kMostFetches);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable has_job_;
  std::condition_variable needs_look_;
  std::deque<std::function<void()>> jobs_;
  std::size_t running_ = 0;
  std::size_t finished_ = 0;
  std::exception_ptr failure_;
};

/// Calls `work` with each index below `count`, as the jobs of a FetchQueue.
void parallel_fetch(std::size_t count, const std::function<void(std::size_t)>& work,
                    std::size_t most_threads = kMostFetches);

}  // namespace abibot
