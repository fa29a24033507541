#include "analyzers/base/system/fetch_queue.hpp"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace abibot {
namespace {

/// If no job ends for this long, those that run are taken to be waiting, and the threads are multiplied.
constexpr std::chrono::milliseconds kFetchStall{2};
constexpr std::size_t kThreadGrowth = 8;

}  // namespace

void FetchQueue::add(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  if (failure_) return;
  jobs_.push_back(std::move(job));
  has_job_.notify_one();
  if (jobs_.size() == 1) needs_look_.notify_one();
}

void FetchQueue::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    has_job_.wait(lock, [&] { return !jobs_.empty() || running_ == 0; });
    if (jobs_.empty()) break;
    const auto job = std::move(jobs_.front());
    jobs_.pop_front();
    ++running_;
    lock.unlock();
    try {
      job();
      lock.lock();
    } catch (...) {
      lock.lock();
      jobs_.clear();
      if (!failure_) failure_ = std::current_exception();
    }
    --running_;
    ++finished_;
  }
  has_job_.notify_all();
  needs_look_.notify_one();
}

void FetchQueue::run(std::size_t most_threads) {
  std::vector<std::jthread> threads;
  std::unique_lock lock(mutex_);
  const auto is_done = [&] { return jobs_.empty() && running_ == 0; };
  for (std::size_t more = 1; !is_done();) {
    lock.unlock();
    try {
      for (; more > 0; --more) threads.emplace_back([this] { work(); });
    } catch (const std::system_error&) {
      // A container may limit the number of threads.
      if (threads.empty()) throw;
      most_threads = threads.size();
      more = 0;
    }
    lock.lock();
    needs_look_.wait(lock, [&] { return is_done() || (!jobs_.empty() && threads.size() < most_threads); });
    const std::size_t before = finished_;
    if (needs_look_.wait_for(lock, kFetchStall, is_done) || finished_ != before || running_ < threads.size()) continue;
    more = std::min({jobs_.size(), threads.size() * kThreadGrowth, most_threads - threads.size()});
  }
  lock.unlock();
  threads.clear();
  if (failure_) std::rethrow_exception(failure_);
}

void parallel_fetch(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t most_threads) {
  if (count == 1) return work(0);
  FetchQueue queue;
  for (std::size_t i = 0; i < count; ++i) queue.add([&work, i] { work(i); });
  queue.run(most_threads);
}

}  // namespace abibot
