#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/jobs/analysis.hpp"
#include "bot/jobs/job.hpp"
#include "bot/jobs/record.hpp"
#include "bot/jobs/waivers.hpp"

namespace abibot {

struct PublishedReview {
  Analysis analysis;
  /// Whether the forge shows the annotations.
  bool annotated = false;
  /// Why the forge would not take the comment; empty if it did, or if there was nothing to say.
  std::string refusal;
};

/// What a command decides about a pull request, for this review and all later ones.
struct Decision {
  std::optional<WaiverChange> waiver;
  /// A maintainer allows the hosts that the pull request names now.
  bool consent = false;
};

/// The pull request as it is now. `known` has its number, and stands in if the forge has no such call.
PullRequest current_pull_request(Forge& forge, const PullRequest& known);

/// What the review comment remembers, such as the waivers that commands have put on the pull request.
CommentRecord review_record(Forge& forge, std::int64_t number);

/// Reviews the newest commit, and publishes the comment, the check and the suggestions. If a newer commit or another
/// decision turns up meanwhile, the result is dropped and the review starts over.
///
/// Throws a usage Error if the decision names no finding, or no waiver to take back.
PublishedReview review_pull_request(const Job& job, const PullRequest& known, const Decision& decision = {});

/// Reviews what a merge queue is about to merge, with the waivers of its pull request.
Analysis analyse_merge_group(const Job& job, const PullRequest& group);

/// Returns whether the forge shows the annotations. A forge that refuses checks is no failure.
bool publish_verdict(Forge& forge, const PullRequest& pull, const Analysis& analysis, std::int64_t comment = 0);

/// Fails the check, and says there and in the comment of a pull request why there is no review. A finished review of
/// the same head and base stays.
void publish_failure(const Job& job, const PullRequest& known, const std::string& cause);

}  // namespace abibot
