#include "analyzers/base/sandbox/child_pool.hpp"

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "analyzers/base/sandbox/child_process.hpp"
#include "analyzers/base/system/parallel.hpp"

namespace abibot {
namespace {

/// Beyond one child for each core, another is started when none has come free for this long: they then wait for bytes.
constexpr std::chrono::milliseconds kPoolStall{10};

/// A child that outlives the thread which asked for it, because a thread of its own starts it and stays.
class KeptChild {
 public:
  explicit KeptChild(const Task& task) {
    std::packaged_task<std::unique_ptr<ChildProcess>()> start([&] { return std::make_unique<ChildProcess>(task); });
    auto started = start.get_future();
    parent_ = std::jthread([start = std::move(start)](const std::stop_token& stop) mutable {
      start();
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait(lock, stop, [] { return false; });
    });
    process_ = started.get();
  }

  ChildProcess& process() { return *process_; }

 private:
  std::jthread parent_;
  std::unique_ptr<ChildProcess> process_;
};

/// The children of one task, which callers get in the order of their coming.
class ChildQueue {
 public:
  /// Null means that the caller is to start one. Either way, `give_back` must follow.
  std::unique_ptr<KeptChild> take() {
    std::unique_lock lock(mutex_);
    std::condition_variable turn;
    waiting_.push_back(&turn);
    turn.wait(lock, [&] { return waiting_.front() == &turn; });
    turn.wait_for(lock, kPoolStall, [&] { return !idle_.empty() || busy_ < cores_; });
    waiting_.pop_front();
    wake_next();
    ++busy_;
    if (idle_.empty()) return nullptr;
    auto child = std::move(idle_.back());
    idle_.pop_back();
    return child;
  }

  void give_back(std::unique_ptr<KeptChild> child) {
    if (child && !child->process().takes_more()) child.reset();
    const std::lock_guard lock(mutex_);
    --busy_;
    if (child) idle_.push_back(std::move(child));
    wake_next();
  }

 private:
  void wake_next() {
    if (!waiting_.empty()) waiting_.front()->notify_one();
  }

  const std::size_t cores_ = core_count();
  std::mutex mutex_;
  std::deque<std::condition_variable*> waiting_;
  std::vector<std::unique_ptr<KeptChild>> idle_;
  std::size_t busy_ = 0;
};

}  // namespace

struct ChildPool::State {
  std::mutex mutex;
  std::map<std::string, ChildQueue> by_task;
};

ChildPool::ChildPool() : state_(std::make_unique<State>()) {}
ChildPool::~ChildPool() = default;

std::string ChildPool::run(const Task& task) const {
  std::unique_lock lock(state_->mutex);
  ChildQueue& queue = state_->by_task[task.name];
  lock.unlock();

  auto child = queue.take();
  try {
    if (!child) child = std::make_unique<KeptChild>(task);
    auto answer = child->process().run(task);
    queue.give_back(std::move(child));
    return answer;
  } catch (...) {
    queue.give_back(std::move(child));
    throw;
  }
}

}  // namespace abibot
