#include "bot/jobs/jobs.hpp"

#include <functional>

#include <fmt/format.h>

#include "bot/jobs/base_push.hpp"
#include "bot/jobs/check.hpp"
#include "bot/jobs/conversation.hpp"
#include "bot/jobs/pull_review.hpp"
#include "bot/jobs/weekly_issue.hpp"
#include "bot/render/markup.hpp"

namespace abibot {
namespace {

Job open_service_job(const ForgeAccount& account, Settings settings, const Repository& repository) {
  settings.repository = repository.name;
  return open_job(account, std::move(settings), repository);
}

JobResult result_of(const Analysis& analysis) {
  if (analysis.pending) {
    const Unchecked& item = *awaited_item(analysis.report, analysis.fail_on);
    return {JobResult::Outcome::retry, fmt::format("the check is pending: {}: {}", item.what, item.reason)};
  }
  return {.detail = "reviewed " + analysis.commits.head, .verdict = std::string(to_string(verdict(analysis.report)))};
}

JobResult run_job(const Job& job, const Event& event) {
  switch (event.kind) {
    case Event::Kind::review: {
      const PublishedReview published = review_pull_request(job, event.pull);
      if (!published.refusal.empty() && !published.analysis.pending) throw Error(published.refusal, Error::Kind::usage);
      return result_of(published.analysis);
    }
    case Event::Kind::merge_group: {
      const Analysis analysis = analyse_merge_group(job, event.pull);
      publish_verdict(*job.forge, event.pull, analysis);
      return result_of(analysis);
    }
    case Event::Kind::push:
      return {.detail = follow_push(job, event)};
    case Event::Kind::command:
    case Event::Kind::stale_command:
      return {.detail = answer_comment(job, event)};
    case Event::Kind::stale:
      return {.detail = report_stale_pins(job)};
  }
  throw Error("unknown kind of event");
}

JobResult guarded(const ForgeAccount& account, const Settings& settings, const std::function<JobResult()>& work) {
  using Outcome = JobResult::Outcome;
  JobResult result;
  try {
    result = work();
  } catch (const ForgeError& error) {
    result = {error.passing() ? Outcome::retry : Outcome::failed, error.what(), error.retry_after()};
  } catch (const Error& error) {
    // What looks like bad input can be a full disk or a damaged mirror, so only a wrong call or a limit is final.
    const bool lasting = error.kind() == Error::Kind::usage || error.kind() == Error::Kind::limit;
    result = {lasting ? Outcome::failed : Outcome::retry, error.what()};
  } catch (const std::exception& error) {
    result = {Outcome::retry, error.what()};
  }
  if (result.outcome == Outcome::failed && settings.stop.stop_requested()) result.outcome = Outcome::retry;
  result.detail = plain(account.conceal(result.detail));
  return result;
}

}  // namespace

JobResult run_event(const ForgeAccount& account, const Settings& settings, const Event& event,
                    bool last_attempt) noexcept {
  std::vector<Event> follow_ups;
  JobResult result = guarded(account, settings, [&] {
    Job job = open_service_job(account, settings, event.repository);
    // A command hands a pending check on to a review, which has attempts of its own.
    job.may_wait = !last_attempt || event.is_command();
    job.review_later = [&](const PullRequest& pull) {
      follow_ups.push_back({.repository = event.repository, .pull = pull});
    };
    return run_job(job, event);
  });
  result.follow_ups = std::move(follow_ups);
  return result;
}

JobResult report_failure(const ForgeAccount& account, const Settings& settings, const Event& event,
                         const std::string& cause) noexcept {
  return guarded(account, settings, [&]() -> JobResult {
    if (event.kind == Event::Kind::stale) return {.detail = "the next report of stale pins comes on schedule"};
    const Job job = open_service_job(account, settings, event.repository);
    if (event.kind == Event::Kind::push) return {.detail = "there is no pull request to tell"};
    if (event.is_command()) {
      reply_with_failure(job, event, cause);
    } else {
      publish_failure(job, event.pull, cause);
    }
    return {.detail = "reported the failure"};
  });
}

std::string read_stale_schedule(const ForgeAccount& account, const Settings& settings, const Repository& repository) {
  return default_branch_config(open_service_job(account, settings, repository)).stale_schedule;
}

}  // namespace abibot
