#include "bot/service/workers.hpp"

#include <algorithm>
#include <utility>

namespace abibot {
namespace {

/// How often the store is asked for what other processes stored, and for what has waited out its delay.
constexpr std::chrono::milliseconds kPollInterval{250};
constexpr std::chrono::seconds kRenewInterval{1};

std::string_view name_of(Attempt::Result result) {
  switch (result) {
    case Attempt::Result::done:
      return "done";
    case Attempt::Result::failed:
      return "failed";
    case Attempt::Result::retried:
      return "retried";
    case Attempt::Result::postponed:
      return "postponed";
    case Attempt::Result::interrupted:
      break;
  }
  return "interrupted";
}

Log::Fields fields_of(const QueuedJob& job) {
  return {{"delivery", job.delivery}, {"job", job.id},          {"kind", job.kind},
          {"subject", job.lane},      {"commit", job.revision}, {"attempt", job.failures + job.crashes + 1}};
}

}  // namespace

Workers::Workers(std::size_t count, AttemptLimits limits, JobRunner runner, JobStore& store, const Log& log,
                 Metrics& metrics)
    : count_(count),
      limits_(limits),
      runner_(std::move(runner)),
      store_(store),
      log_(log),
      metrics_(metrics),
      dispatcher_([this](const std::stop_token& stop) { dispatch(stop); }) {}

Workers::~Workers() {
  dispatcher_.request_stop();
  begin_drain();
}

void Workers::wake() {
  const std::lock_guard lock(mutex_);
  news_ = true;
  woken_.notify_one();
}

void Workers::begin_drain() {
  draining_ = true;
  wake();
}

void Workers::dispatch(const std::stop_token& stop) {
  while (!(draining_ && running_.empty())) {
    if (stop.stop_requested()) {
      for (auto& running : running_) running.thread.request_stop();
    }
    try {
      renew_leases();
      record_ended();
      start_jobs();
      if (!std::exchange(store_failure_, {}).empty()) log_.write(Log::Level::info, "the job store works again");
    } catch (const std::exception& error) {
      survive_store_failure(error.what());
      // The leases run out by themselves.
      if (stop.stop_requested()) running_.clear();
    }
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, kPollInterval, [&] { return std::exchange(news_, false); });
  }
  drained_ = true;
}

void Workers::survive_store_failure(const std::string& cause) {
  if (std::exchange(store_failure_, cause) != cause) {
    log_.write(Log::Level::error, "the job store failed", {{"detail", cause}});
  }
  // Another worker may be about to get these jobs.
  for (auto& running : running_) {
    if (Clock::now() - running.renewed > kLeaseGrace - kRenewInterval) running.thread.request_stop();
  }
}

void Workers::start_jobs() {
  const auto repository_limit = std::max<std::int64_t>(static_cast<std::int64_t>(count_) - 1, 1);
  while (!draining_ && running_.size() < count_) {
    auto job = store_.claim(repository_limit);
    if (!job) return;
    log_.write(Log::Level::info, "job started", fields_of(*job));
    auto& running = running_.emplace_back();
    running.job = std::move(*job);
    running.thread = std::jthread([this, &running](const std::stop_token& stop) {
      running.attempt = attempt_job(runner_, running.job, limits_, stop);
      running.ended = true;
      wake();
    });
  }
}

void Workers::renew_leases() {
  const auto now = Clock::now();
  std::vector<Running*> held;
  std::vector<std::int64_t> jobs;
  for (auto& running : running_) {
    if (running.lease == Lease::lost) continue;
    held.push_back(&running);
    jobs.push_back(running.job.id);
  }
  // The first is the one that was renewed longest ago.
  if (held.empty() || now - held[0]->renewed < kRenewInterval) return;
  const auto leases = store_.renew(jobs);
  for (std::size_t i = 0; i < held.size(); ++i) {
    held[i]->renewed = now;
    held[i]->lease = leases[i];
    if (leases[i] == Lease::held || !held[i]->thread.request_stop()) continue;
    auto fields = fields_of(held[i]->job);
    fields.emplace_back("detail", leases[i] == Lease::lost ? "its lease ran out" : "there is a newer commit");
    log_.write(Log::Level::info, "job stopping", fields);
  }
}

void Workers::record_ended() {
  for (auto running = running_.begin(); running != running_.end();) {
    if (running->ended) {
      record(*running);
      running = running_.erase(running);
    } else {
      ++running;
    }
  }
}

void Workers::record(const Running& running) {
  using Result = Attempt::Result;
  const auto& attempt = running.attempt;
  if (running.lease != Lease::lost) {
    if (attempt.result == Result::done || attempt.result == Result::failed) {
      store_.finish(running.job.id);
    } else {
      store_.release(running.job.id, attempt.delay, attempt.result == Result::retried);
    }
  }

  const auto took = std::chrono::floor<std::chrono::milliseconds>(Clock::now() - running.started);
  const bool superseded = attempt.result == Result::interrupted && running.lease == Lease::superseded;
  const std::string result(superseded ? "superseded" : name_of(attempt.result));
  auto fields = fields_of(running.job);
  fields.insert(fields.end(),
                {{"duration_ms", took.count()}, {"verdict", attempt.verdict}, {"detail", attempt.detail}});
  if (attempt.delay.count() > 0) fields.emplace_back("delay_ms", attempt.delay.count());
  const auto level = attempt.result == Result::failed ? Log::Level::error
                     : attempt.delay.count() > 0      ? Log::Level::warning
                                                      : Log::Level::info;
  log_.write(level, "job " + result, fields);
  metrics_.count_job(running.job.kind, result, took);
  if (!attempt.verdict.empty()) metrics_.count_review(attempt.verdict);
}

}  // namespace abibot
