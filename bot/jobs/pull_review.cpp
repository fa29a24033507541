#include "bot/jobs/pull_review.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/jobs/check.hpp"
#include "bot/jobs/own_text.hpp"
#include "bot/jobs/record.hpp"
#include "bot/jobs/suggestions.hpp"
#include "bot/render/markup.hpp"

namespace abibot {
namespace {

constexpr std::string_view kReviewPurpose = "review";
/// How often a review starts over before the job is left to a retry.
constexpr int kRounds = 3;

/// The review comments of a pull request, of which there should be one, and the record in the oldest.
struct HeadState {
  std::vector<OwnText> comments;
  CommentRecord record;
};

HeadState read_standing(Forge& forge, std::int64_t number) {
  HeadState standing{.comments = own_comments(forge, number, kReviewPurpose)};
  if (!standing.comments.empty()) standing.record = read_record(standing.comments.front().content);
  return standing;
}

std::vector<Waiver> with_waiver(std::vector<Waiver> waivers, const std::optional<Waiver>& waiver) {
  if (!waiver) return waivers;
  std::erase_if(waivers, [&](const Waiver& earlier) { return earlier.id == waiver->id; });
  if (waivers.size() >= kWaiverLimit) {
    throw Error(fmt::format("a pull request can have {} waivers; put further ones in {}", kWaiverLimit,
                            code(kRepositoryConfig)),
                Error::Kind::usage);
  }
  waivers.push_back(*waiver);
  return waivers;
}

void require_finding(const Report& report, const std::string& id) {
  std::vector<std::string> ids;
  for (const Finding& finding : report.findings) {
    if (finding_id(finding) == id) return;
    if (counts(finding) && finding.severity != Severity::note) add_once(ids, finding_id(finding));
  }
  const auto nearest = nearest_word(id, ids);
  std::transform(ids.begin(), ids.end(), ids.begin(), code);
  const std::string hint = nearest       ? "; did you mean " + code(*nearest) + "?"
                           : ids.empty() ? ""
                                         : "; it has " + prose_list(ids);
  throw Error("the review has no finding " + code(id) + hint, Error::Kind::usage);
}

/// An event can be ahead of the API, and no later event would mend a review of the commit before it.
void require_caught_up(const Commits& commits, const PullRequest& known, const PullRequest& pull) {
  if (known.head != pull.head && commits.repository.find_commit(pull_ref(pull.number)) == known.head &&
      commits.repository.merge_base(known.head, pull.head) == pull.head) {
    throw Error("the forge's API does not show commit " + known.head + " yet", Error::Kind::unavailable);
  }
}

void publish_partial(Forge& forge, const PullRequest& pull, const Analysis& so_far) {
  constexpr std::string_view kNotice =
      "⏳ Reading the runtime images for the first time. This comment will be updated.\n";
  if (current_pull_request(forge, pull).head != pull.head) return;
  const HeadState standing = read_standing(forge, pull.number);
  const std::string record = write_record({.waivers = standing.record.waivers});
  const std::string text = analysis_markdown(forge, so_far, kContentLimit - record.size() - kNotice.size() - 1);
  keep_one_comment(forge, pull.number, kReviewPurpose, fmt::format("{}{}\n{}", record, text, kNotice),
                   standing.comments);
  forge.publish_check(
      {.commit = pull.head, .pull = pull.number, .title = "Reading the runtime images", .summary = text});
}

Analysis analyse_with_partial(const Job& job, const PullRequest& pull, const Commits& commits,
                              std::vector<Waiver> waivers) {
  std::once_flag once;
  const auto on_partial = [&](const Report& report) {
    std::call_once(once, [&] {
      try {
        publish_partial(*job.forge, pull, {.commits = commits, .report = report});
      } catch (const Error&) {
        return;  // The final result meets the same fault, and reports it.
      }
    });
  };
  return analyse(job, commits, {.waivers = std::move(waivers), .on_partial = on_partial});
}

PublishedReview publish_review(Forge& forge, const PullRequest& pull, Analysis analysis, const HeadState& standing) {
  PublishedReview published{.analysis = std::move(analysis)};
  const Report& report = published.analysis.report;
  if (!report.empty() || !standing.comments.empty()) {
    const std::string record = write_record({pull.head, standing.record.waivers});
    const std::string text = analysis_markdown(forge, published.analysis, kContentLimit - record.size(), true);
    try {
      keep_one_comment(forge, pull.number, kReviewPurpose, record + text, standing.comments);
    } catch (const ForgeError& error) {
      // A comment that someone has just deleted is made anew by a retry.
      if (error.passing() || (error.kind() == Error::Kind::absent && !standing.comments.empty())) {
        throw ForgeError(error.what(), 503, error.retry_after());
      }
      published.refusal = error.what();
    }
  }
  published.annotated = publish_verdict(forge, pull, published.analysis);
  if (published.refusal.empty()) {
    optional_call([&] {
      publish_suggestions(forge, pull, line_suggestions(report, published.analysis.commits.repository, pull.head));
    });
  }
  return published;
}

}  // namespace

PullRequest current_pull_request(Forge& forge, const PullRequest& known) {
  try {
    return forge.pull_request(known.number);
  } catch (const ForgeError& error) {
    if (known.head.empty() || (error.kind() != Error::Kind::absent && error.status() != 501)) throw;
    return known;
  }
}

std::vector<Waiver> command_waivers(Forge& forge, std::int64_t number) {
  return read_standing(forge, number).record.waivers;
}

PublishedReview review_pull_request(const Job& job, const PullRequest& known, const std::optional<Waiver>& waiver) {
  Forge& forge = *job.forge;
  for (int round = 0; round < kRounds; ++round) {
    const PullRequest pull = current_pull_request(forge, known);
    const Commits commits = pull_request_commits(job, pull);
    require_caught_up(commits, known, pull);
    if (!pull.open && commits.merge_base == commits.head) {
      throw Error("the pull request is merged, and its review stays as it was", Error::Kind::usage);
    }
    const std::vector<Waiver> waivers = with_waiver(command_waivers(forge, pull.number), waiver);
    Analysis analysis = analyse_with_partial(job, pull, commits, waivers);
    if (waiver) require_finding(analysis.report, waiver->id);

    HeadState standing = read_standing(forge, pull.number);
    standing.record.waivers = with_waiver(standing.record.waivers, waiver);
    const bool same_waivers = write_record({.waivers = waivers}) == write_record({.waivers = standing.record.waivers});
    const PullRequest now = current_pull_request(forge, pull);
    if (same_waivers && now.head == pull.head && now.base_branch == pull.base_branch) {
      return publish_review(forge, pull, std::move(analysis), standing);
    }
  }
  throw Error("the pull request kept changing while it was reviewed", Error::Kind::unavailable);
}

Analysis analyse_merge_group(const Job& job, const PullRequest& group) {
  // The branch is `gh-readonly-queue/BASE/pr-NUMBER-COMMIT`.
  const std::vector<std::string_view> parts = split(base_name(group.head_branch), '-');
  const auto number = parts.size() == 3 && parts[0] == "pr" ? parse_unsigned(parts[1]) : std::nullopt;
  ReviewRequest request;
  if (number) optional_call([&] { request.waivers = command_waivers(*job.forge, static_cast<std::int64_t>(*number)); });
  return analyse(job, pull_request_commits(job, group), request);
}

bool publish_verdict(Forge& forge, const PullRequest& pull, const Analysis& analysis) {
  const Check check{.commit = pull.head,
                    .pull = pull.number,
                    .state = check_state(verdict(analysis.report), analysis.fail_on),
                    .title = without_code_marks(analysis_headline(analysis)),
                    .summary = analysis_markdown(forge, analysis, kContentLimit),
                    .annotations = annotations_of(analysis.report)};
  bool annotated = false;
  optional_call([&] { annotated = forge.publish_check(check); });
  return annotated;
}

void publish_failure(const Job& job, const PullRequest& known, const std::string& cause) {
  Forge& forge = *job.forge;
  PullRequest pull = known;
  if (pull.number != 0) optional_call([&] { pull = forge.pull_request(known.number); });
  const std::string commit = pull.head.empty() ? "this pull request" : "commit " + code(pull.head.substr(0, 7));
  const std::string headline = "Not reviewed: abibot failed on " + commit + ", so nothing was checked.";
  const std::string text = fmt::format("**{}**\n\n{}\n", markdown(headline), markdown(shorten(cause, 2000)));
  if (pull.number != 0) {
    const HeadState standing = read_standing(forge, pull.number);
    if (!pull.open || (!pull.head.empty() && standing.record.reviewed == pull.head)) return;
    keep_one_comment(
        forge, pull.number, kReviewPurpose,
        write_record({.waivers = standing.record.waivers}) + text + "\nComment `/abibot recheck` to try again.",
        standing.comments);
  }
  if (pull.head.empty()) return;
  FailOn fail_on = FailOn::error;
  optional_call([&] { fail_on = default_branch_config(job).fail_on; });
  const Check check{pull.head, pull.number, check_state(Verdict::incomplete, fail_on), without_code_marks(headline),
                    text};
  optional_call([&] { forge.publish_check(check); });
}

}  // namespace abibot
