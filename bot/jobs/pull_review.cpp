#include "bot/jobs/pull_review.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/jobs/check.hpp"
#include "bot/jobs/fix.hpp"
#include "bot/jobs/own_text.hpp"
#include "bot/jobs/suggestions.hpp"
#include "bot/render/markup.hpp"

namespace abibot {
namespace {

constexpr std::string_view kReviewPurpose = "review";
/// How often a review starts over before the job is left to a retry.
constexpr int kRounds = 3;

/// The review comments of a pull request, of which there should be one, and the record in the oldest.
struct ReviewComments {
  std::vector<OwnText> comments;
  CommentRecord record;
};

ReviewComments read_review_comments(Forge& forge, std::int64_t number) {
  ReviewComments posted{.comments = own_comments(forge, number, kReviewPurpose)};
  if (!posted.comments.empty()) posted.record = read_record(posted.comments.front().content);
  return posted;
}

/// An event can be ahead of the API, and no later event would mend a review of the commit before it.
void require_caught_up(const Commits& commits, const PullRequest& known) {
  if (!commits.later_head.empty() && commits.later_head == known.head) {
    throw Error("the forge's API does not show commit " + known.head + " yet", Error::Kind::unavailable);
  }
}

void publish_partial(Forge& forge, const PullRequest& pull, const Analysis& so_far) {
  constexpr std::string_view kNotice =
      "⏳ Reading the runtime images for the first time. This comment will be updated.\n";
  if (current_pull_request(forge, pull).head != pull.head) return;
  const ReviewComments posted = read_review_comments(forge, pull.number);
  const std::string record = write_record(posted.record.decisions());
  const std::string text = analysis_markdown(forge, so_far, kContentLimit - record.size() - kNotice.size() - 1);
  Check check{.commit = pull.head, .pull = pull.number, .title = "Reading the runtime images", .summary = text};
  if (so_far.comment == CommentOn::always || !posted.comments.empty()) {
    check.comment = keep_one_comment(forge, pull.number, kReviewPurpose, fmt::format("{}{}\n{}", record, text, kNotice),
                                     posted.comments);
  }
  forge.publish_check(check);
}

Analysis analyse_with_partial(const Job& job, const PullRequest& pull, const Commits& commits,
                              std::vector<Waiver> waivers, const Consent& consent) {
  std::once_flag once;
  return analyse(job, commits, {.waivers = std::move(waivers)}, consent, [&](const Analysis& so_far) {
    std::call_once(once, [&] {
      try {
        publish_partial(*job.forge, pull, so_far);
      } catch (const Error&) {
        return;  // The final result meets the same fault, and reports it.
      }
    });
  });
}

bool deserves_comment(const Analysis& analysis, const ReviewComments& posted) {
  if (!posted.comments.empty() || !posted.record.waivers.empty() || !posted.record.hosts.empty()) return true;
  if (analysis.comment == CommentOn::always) return !analysis.report.empty();
  return verdict(analysis.report) != Verdict::ok && !analysis.pending;
}

PublishedReview publish_review(Forge& forge, const PullRequest& pull, const Analysis& analysis,
                               const ReviewComments& posted) {
  PublishedReview published{.analysis = analysis};
  std::int64_t comment = 0;
  if (deserves_comment(analysis, posted)) {
    const std::string record = write_record({.reviewed = analysis.pending ? "" : pull.head,
                                             .waivers = posted.record.waivers,
                                             .base = analysis.commits.base,
                                             .patch = patch_digest(analysis.report),
                                             .hosts = posted.record.hosts});
    const std::string text = analysis_markdown(forge, analysis, kContentLimit - record.size(), true);
    try {
      comment = keep_one_comment(forge, pull.number, kReviewPurpose, record + text, posted.comments);
    } catch (const ForgeError& error) {
      // A comment that someone has just deleted is made anew by a retry.
      if (error.passing() || (error.kind() == Error::Kind::absent && !posted.comments.empty())) {
        throw ForgeError(error.what(), 503, error.retry_after());
      }
      published.refusal = error.what();
    }
  }
  published.annotated = publish_verdict(forge, pull, analysis, comment);
  if (comment == 0 || analysis.pending) return published;
  const auto suggestions = line_suggestions(analysis.report, analysis.commits.repository, pull.head);
  // Only an earlier review can have left suggestions to withdraw.
  if (!suggestions.empty() || !posted.comments.empty()) {
    optional_call([&] { publish_suggestions(forge, pull, suggestions); });
  }
  return published;
}

/// Whether the comment shows a finished review of the head, against what is still the base.
bool is_current(Forge& forge, const PullRequest& pull, const CommentRecord& record) {
  if (pull.head.empty() || record.reviewed != pull.head) return false;
  std::string tip = record.base;
  if (!tip.empty() && !pull.base_branch.empty()) optional_call([&] { tip = forge.branch(pull.base_branch).tip; });
  return tip == record.base;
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

CommentRecord review_record(Forge& forge, std::int64_t number) {
  return read_review_comments(forge, number).record;
}

PublishedReview review_pull_request(const Job& job, const PullRequest& known, const Decision& decision) {
  const std::optional<WaiverChange>& change = decision.waiver;
  Forge& forge = *job.forge;
  for (int round = 0; round < kRounds; ++round) {
    const PullRequest pull = current_pull_request(forge, known);
    const Commits commits = pull_request_commits(job, pull);
    require_caught_up(commits, known);
    if (!pull.open && commits.merge_base == commits.head) {
      throw Error("the pull request is merged, and its review stays as it was", Error::Kind::usage);
    }
    const CommentRecord decided = review_record(forge, pull.number).decisions();
    const std::vector<Waiver> waivers = change ? changed_waivers(decided.waivers, *change) : decided.waivers;
    const Consent consent(decided.hosts, decision.consent);
    const Analysis analysis = analyse_with_partial(job, pull, commits, waivers, consent);
    if (change && !change->taken_back) require_known_id(analysis.report, change->waiver.id);

    ReviewComments posted = read_review_comments(forge, pull.number);
    const bool same_decisions = write_record(decided) == write_record(posted.record.decisions());
    const PullRequest now = current_pull_request(forge, pull);
    if (same_decisions && now.head == pull.head && now.base_branch == pull.base_branch) {
      posted.record = {.waivers = waivers, .hosts = consent.hosts()};
      return publish_review(forge, pull, analysis, posted);
    }
  }
  throw Error("the pull request kept changing while it was reviewed", Error::Kind::unavailable);
}

Analysis analyse_merge_group(const Job& job, const PullRequest& group) {
  // The branch is `gh-readonly-queue/BASE/pr-NUMBER-COMMIT`.
  const std::vector<std::string_view> parts = split(base_name(group.head_branch), '-');
  const auto number = parts.size() == 3 && parts[0] == "pr" ? parse_unsigned(parts[1]) : std::nullopt;
  CommentRecord record;
  if (number) optional_call([&] { record = review_record(*job.forge, static_cast<std::int64_t>(*number)); });
  return analyse_as_decided(job, pull_request_commits(job, group), record);
}

bool publish_verdict(Forge& forge, const PullRequest& pull, const Analysis& analysis, std::int64_t comment) {
  const Check check{.commit = pull.head,
                    .pull = pull.number,
                    .state = analysis.pending ? Check::State::running : check_state(analysis.report, analysis.fail_on),
                    .title = without_code_marks(analysis_headline(analysis)),
                    .summary = analysis_markdown(forge, analysis, kContentLimit),
                    .annotations = analysis.pending ? std::vector<Annotation>() : annotations_of(analysis.report),
                    .incomplete = verdict(analysis.report) == Verdict::incomplete,
                    .comment = comment};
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
  Check check{.commit = pull.head,
              .pull = pull.number,
              .state = Check::State::failed,
              .title = without_code_marks(headline),
              .summary = text,
              .incomplete = true};
  if (pull.number != 0) {
    const ReviewComments posted = read_review_comments(forge, pull.number);
    if (!pull.open || is_current(forge, pull, posted.record)) return;
    check.comment = keep_one_comment(
        forge, pull.number, kReviewPurpose,
        write_record(posted.record.decisions()) + text + "\nComment `/abibot recheck` to try again.", posted.comments);
  }
  if (pull.head.empty()) return;
  optional_call([&] {
    if (default_branch_config(job).fail_on == FailOn::never) check.state = Check::State::neutral;
  });
  optional_call([&] { forge.publish_check(check); });
}

}  // namespace abibot
