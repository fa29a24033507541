#include "bot/service/intake.hpp"

#include <utility>

namespace abibot {

Intake::Intake(JobStore& store)
    : store_(store), thread_([this](const std::stop_token& stop) { commit_batches(stop); }) {}

void Intake::submit(QueuedJob job, Done done) {
  std::unique_lock lock(mutex_);
  if (jobs_.size() >= kIntakeLimit) {
    lock.unlock();
    done(Result::failed, "too many deliveries are waiting for the job store");
    return;
  }
  jobs_.push_back(std::move(job));
  callers_.push_back(std::move(done));
  arrived_.notify_one();
}

void Intake::commit_batches(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (arrived_.wait(lock, stop, [&] { return !jobs_.empty(); })) {
    const auto jobs = std::exchange(jobs_, {});
    const auto callers = std::exchange(callers_, {});
    lock.unlock();
    std::vector<bool> fresh;
    std::string cause;
    try {
      fresh = store_.enqueue(jobs);
    } catch (const std::exception& error) {
      cause = error.what();
    }
    for (std::size_t i = 0; i < callers.size(); ++i) {
      callers[i](fresh.empty() ? Result::failed : fresh[i] ? Result::stored : Result::repeated, cause);
    }
    lock.lock();
  }
}

}  // namespace abibot
