#include "bot/service/runner.hpp"

#include <cereal/cereal.hpp>
#include <cereal/types/chrono.hpp>
#include <fmt/format.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/secrets/secrets.hpp"
#include "bot/forge/event.hpp"
#include "bot/forge/forge_error.hpp"
#include "bot/forge/session.hpp"
#include "bot/jobs/jobs.hpp"
#include "bot/service/delivery.hpp"
#include "bot/service/job_process.hpp"

namespace abibot {
namespace {

/// How long a process that is told to stop has for a write that is under way. It is longer than a request's timeout.
constexpr std::chrono::seconds kStopGrace{45};

struct JobRequest {
  ForgeOptions forge;
  /// Only to conceal it, should it ever come back in an answer.
  std::string webhook_secret;
  QueuedJob job;
  bool last_attempt = false;
  /// If it is set, the pull request is told that the job failed for this cause.
  std::optional<std::string> failure;

  void serialize(auto& archive) { archive(forge, webhook_secret, job, last_attempt, failure); }
};

/// A job's process has no job store, so it hands back what is to be stored.
struct JobAnswer {
  JobResult result;
  std::vector<QueuedJob> further_jobs;
  /// The repository's schedule, if it was read.
  std::optional<std::string> schedule;

  void serialize(auto& archive) {
    archive(result.outcome, result.detail, result.retry_after, result.verdict, further_jobs, schedule);
  }
};

bool is_scheduled(const QueuedJob& job) {
  return job.kind == kStaleJob || job.kind == kScheduleJob;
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
JobResult run_scheduled(const ForgeAccount& account, const Settings& settings, const JobRequest& request,
                        JobAnswer& answer) {
  const Repository repository{request.job.repository};
  std::string cron;
  try {
    cron = read_stale_schedule(account, settings, repository);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::absent) throw;
  }
  answer.schedule = cron;
  if (cron.empty()) return {.detail = "there is no report of stale pins"};
  if (request.job.kind == kScheduleJob) return {.detail = "stale pins are reported at " + cron};
  return run_event(account, settings, {Event::Kind::stale, repository}, request.last_attempt);
}

JobResult run_delivered(const ForgeAccount& account, const Settings& settings, const JobRequest& request,
                        JobAnswer& answer) {
  const Event event = read_event(request.job.payload);
  if (request.failure) return report_failure(account, settings, event, *request.failure);
  JobResult result = run_event(account, settings, event, request.last_attempt);
  // The store drops a delivery id that it has seen, and a later attempt may need the same follow-up again.
  const auto stamp = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  const auto delivery = [&] {
    return fmt::format("{}/{}-{}", request.job.delivery, stamp, answer.further_jobs.size());
  };
  for (const Event& next : result.follow_ups) answer.further_jobs.push_back(job_of_event(next, delivery()));
  if (event.kind == Event::Kind::push && event.pull.base_branch == event.repository.default_branch) {
    answer.further_jobs.push_back(repository_job(kScheduleJob, event.repository.name, delivery()));
  }
  return result;
}

/// A job can fail before it opens its sources, and the forge's words for that may hold one of their secrets.
/// Opening them keeps those.
void learn_secrets(const Settings& settings) {
  try {
    const Sources sources(settings, load_config(std::nullopt, settings.config_file));
  } catch (const Error&) {
    return;  // The review meets the same fault, and reports it.
  }
}

JobResult run_apart(const ForgeAccount& account, JobStore& store, const JobRequest& request, std::chrono::seconds grace,
                    const std::stop_token& stop) {
  return result_of([&]() -> JobResult {
    const JobProcessEnd end = run_job_process({encode(request), account.session().standing.descriptor(), stop, grace});
    if (!end.answer) {
      const bool again = request.job.failures + 1 < kAttemptsAfterDeath;
      return {again ? JobResult::Outcome::retry : JobResult::Outcome::failed, "the job's process " + end.death};
    }
    const auto answer = decode<JobAnswer>(*end.answer);
    if (answer.schedule) store.set_schedule(request.job.repository, *answer.schedule);
    if (!answer.further_jobs.empty()) store.enqueue(answer.further_jobs);
    return answer.result;
  });
}

}  // namespace

JobRunner forge_runner(const ForgeAccount& account, const ServiceOptions& options, JobStore& store) {
  const auto apart = [&](const QueuedJob& job, std::optional<std::string> failure, const std::stop_token& stop) {
    const JobRequest request{account.options(), options.webhook_secret, job,
                             job.failures + 1 >= options.limits.attempts, std::move(failure)};
    return run_apart(account, store, request, std::min(kStopGrace, options.limits.time), stop);
  };
  return {[apart](const QueuedJob& job, const std::stop_token& stop) { return apart(job, std::nullopt, stop); },
          [apart](const QueuedJob& job, const std::string& cause, const std::stop_token& stop) {
            return is_scheduled(job) ? JobResult{} : apart(job, cause, stop);
          }};
}

void serve_one_job(const Settings& settings) {
  answer_job_request([&](const std::string& bytes, const std::stop_token& stop) {
    const auto request = decode<JobRequest>(bytes);
    const ForgeAccount account(request.forge, kInheritedJobFile);
    keep_secret(request.webhook_secret);
    Settings own = settings;
    own.repository = request.job.repository;
    own.stop = stop;
    learn_secrets(own);
    JobAnswer answer;
    answer.result = result_of([&] {
      return is_scheduled(request.job) ? run_scheduled(account, own, request, answer)
                                       : run_delivered(account, own, request, answer);
    });
    answer.result.detail = account.conceal(answer.result.detail);
    return encode(answer);
  });
}

}  // namespace abibot
