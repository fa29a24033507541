#include "bot/service/runner.hpp"

#include "bot/forge/event.hpp"
#include "bot/forge/forge_error.hpp"
#include "bot/jobs/jobs.hpp"

namespace abibot {
namespace {

bool is_scheduled(const QueuedJob& job) {
  return job.kind == kStaleJob || job.kind == kScheduleJob;
}

Settings settings_for(const QueuedJob& job, Settings settings, const std::stop_token& stop) {
  settings.repository = job.repository;
  settings.stop = stop;
  return settings;
}

JobResult result_of(const std::function<JobResult()>& work) {
  using Outcome = JobResult::Outcome;
  try {
    return work();
  } catch (const ForgeError& error) {
    return {error.passing() ? Outcome::retry : Outcome::failed, error.what(), error.retry_after()};
  } catch (const Error& error) {
    return {error.kind() == Error::Kind::unavailable ? Outcome::retry : Outcome::failed, error.what()};
  } catch (const std::exception& error) {
    return {Outcome::failed, error.what()};
  }
}

/// A report reads the schedule too, in case it was turned off since it was last read.
JobResult run_scheduled(const ForgeAccount& account, const Settings& settings, JobStore& store, const QueuedJob& job) {
  const Repository repository{job.repository};
  std::string cron;
  try {
    cron = read_stale_schedule(account, settings, repository);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::absent) throw;
  }
  store.set_schedule(job.repository, cron);
  if (cron.empty()) return {.detail = "there is no report of stale pins"};
  if (job.kind == kScheduleJob) return {.detail = "stale pins are reported at " + cron};
  return run_event(account, settings, {Event::Kind::stale, repository});
}

}  // namespace

JobRunner forge_runner(const ForgeAccount& account, const Settings& settings, JobStore& store) {
  const auto run = [&](const QueuedJob& job, const std::stop_token& stop) {
    const auto own = settings_for(job, settings, stop);
    return result_of([&] {
      return is_scheduled(job) ? run_scheduled(account, own, store, job)
                               : run_event(account, own, read_event(job.payload));
    });
  };
  const auto give_up = [&](const QueuedJob& job, const std::string& cause, const std::stop_token& stop) {
    if (is_scheduled(job)) return JobResult{};
    return result_of(
        [&] { return report_failure(account, settings_for(job, settings, stop), read_event(job.payload), cause); });
  };
  return {run, give_up};
}

}  // namespace abibot
