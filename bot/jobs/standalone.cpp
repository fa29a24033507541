#include "bot/jobs/standalone.hpp"

#include <exception>
#include <map>

#include "analyzers/base/system/environment.hpp"
#include "analyzers/base/system/files.hpp"
#include "bot/forge/event.hpp"
#include "bot/jobs/base_push.hpp"
#include "bot/jobs/conversation.hpp"
#include "bot/jobs/own_text.hpp"

namespace abibot {
namespace {

constexpr int kStandaloneTries = 3;
constexpr std::chrono::seconds kStandaloneWait{120};
/// GitHub sends no larger payload.
constexpr std::uint64_t kEventFileLimit = std::uint64_t{25} << 20;

/// Nothing if the workflow was started by a comment that holds no command, or by a push that moved no branch.
std::optional<Event> event_to_work_on(const StandaloneReview& request, const ForgeAddress& address) {
  const std::string name = environment_variable("GITHUB_EVENT_NAME");
  const std::string file = environment_variable("GITHUB_EVENT_PATH");
  if (request.url.empty() && !file.empty()) {
    auto event = parse_workflow_event(name.empty() ? "pull_request" : name, read_file(file, kEventFileLimit),
                                      address.repository.name);
    if (event || name == "issue_comment" || name == "push") return event;
  }
  if (address.pull == 0 || address.repository.name.empty()) {
    throw Error(
        "--pr needs a URL, except in a workflow that runs on a pull request, a comment, a push or a merge group",
        Error::Kind::usage);
  }
  return Event{.repository = address.repository, .pull = {.number = address.pull}};
}

std::optional<GitRepository> checkout_at(const std::filesystem::path& folder) {
  try {
    return GitRepository(folder);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Analysis analyse_unposted(const Job& job, const PullRequest& known) {
  if (job.settings.offline && !known.head.empty()) return analyse_as_decided(job, pull_request_commits(job, known), {});
  const PullRequest pull = current_pull_request(*job.forge, known);
  CommentRecord record;
  optional_call([&] { record = review_record(*job.forge, pull.number); });
  return analyse_as_decided(job, pull_request_commits(job, pull), record);
}

StandaloneResult work_on(const Job& job, const Event& event, bool post) {
  if (event.is_command() && post) return {.remark = answer_comment(job, event)};
  if (event.kind == Event::Kind::push || event.kind == Event::Kind::stale_command) {
    if (!post) throw Error("this event has no pull request to review without --post", Error::Kind::usage);
    return {.remark = follow_push(job, event)};
  }
  StandaloneResult result;
  if (event.kind == Event::Kind::merge_group) {
    result.review = PublishedReview{.analysis = analyse_merge_group(job, event.pull)};
    if (post) result.review->annotated = publish_verdict(*job.forge, event.pull, result.review->analysis);
  } else {
    result.review =
        post ? review_pull_request(job, event.pull) : PublishedReview{.analysis = analyse_unposted(job, event.pull)};
  }
  result.summary = analysis_markdown(*job.forge, result.review->analysis, kContentLimit);
  result.summary = job.forge->account().conceal(result.summary);
  if (!result.review->refusal.empty()) result.remark = "the comment was not posted: " + result.review->refusal;
  return result;
}

/// Without this, the comment would go on showing an earlier commit's review, or a partial one.
void tell_of_failure(const Job& job, const Event& event, const std::string& cause) {
  try {
    if (event.is_command()) {
      reply_with_failure(job, event, cause);
    } else if (event.kind != Event::Kind::push) {
      publish_failure(job, event.pull, cause);
    }
  } catch (const Error&) {
    return;  // The first failure is the one to report.
  }
}

StandaloneResult work_or_tell(const Job& job, const Event& event, bool post) {
  StandaloneResult result;
  try {
    with_retries(job, [&] { result = work_on(job, event, post); });
  } catch (const Error& error) {
    const std::string cause = job.forge->account().conceal(error.what());
    if (post) tell_of_failure(job, event, cause);
    throw Error(cause, error.kind());
  }
  return result;
}

}  // namespace

StandaloneResult review_standalone(const Settings& settings, const StandaloneReview& request) {
  ForgeAddress address = request.url.empty() ? workflow_address() : pull_request_address(request.url);
  if (!request.api_url.empty()) address.options.api_url = request.api_url;
  const std::optional<Event> event = event_to_work_on(request, address);
  if (!event) return {.remark = "the event calls for no work"};
  address.repository = event->repository;
  Job job = open_standalone_job(address, settings, request.post);
  job.checkout = checkout_at(request.folder);

  std::map<std::int64_t, PullRequest> later;
  job.review_later = [&](const PullRequest& pull) { later.insert_or_assign(pull.number, pull); };
  StandaloneResult result = work_or_tell(job, *event, request.post);

  // What these reviews find goes to their own checks. One that fails does not keep the others from theirs.
  std::exception_ptr failure;
  for (const auto& [number, pull] : later) {
    try {
      work_or_tell(job, {.pull = pull}, true);
    } catch (const Error&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return result;
}

ForgeAddress repository_at_hand(const GitRepository& checkout) {
  ForgeAddress address = workflow_address();
  if (!address.repository.name.empty()) return address;
  const auto origin = checkout.remote_url("origin");
  if (!origin) {
    throw Error("the repository has no remote `origin`: set GITHUB_REPOSITORY and GITHUB_API_URL", Error::Kind::usage);
  }
  return remote_address(*origin);
}

Job open_standalone_job(ForgeAddress address, const Settings& settings, bool to_post) {
  address.options.credentials = read_forge_credentials();
  address.options.offline = settings.offline;
  address.options.longest_wait = kStandaloneWait;
  if (to_post && address.options.credentials.empty()) {
    throw Error("--post needs ABIBOT_TOKEN or GITHUB_TOKEN, or ABIBOT_APP_ID with ABIBOT_APP_KEY_FILE",
                Error::Kind::usage);
  }
  return open_job(ForgeAccount(address.options), settings, address.repository);
}

void with_retries(const Job& job, const std::function<void()>& work) {
  for (int attempt = 1;; ++attempt) {
    const bool last = attempt == kStandaloneTries || job.settings.offline;
    try {
      work();
      return;
    } catch (const ForgeError& error) {
      if (last || !error.passing() || error.retry_after() > kStandaloneWait) throw;
    } catch (const Error& error) {
      if (last || error.kind() != Error::Kind::unavailable) throw;
    }
    pause_until(std::chrono::steady_clock::now() + std::chrono::seconds(attempt), job.settings.stop);
  }
}

}  // namespace abibot
