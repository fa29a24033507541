#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "bot/forge/address.hpp"
#include "bot/jobs/job.hpp"
#include "bot/jobs/pull_review.hpp"

// Jobs without the service: in CI, or from a terminal.

namespace abibot {

struct StandaloneReview {
  /// The pull request's page; empty for the one that the workflow runs on.
  std::string url;
  /// In place of the one that the address implies.
  std::string api_url;
  /// A folder that may be in a checkout with the commits.
  std::filesystem::path folder;
  bool post = false;
};

struct StandaloneResult {
  /// Nothing if the event was a comment or a push, or called for no work.
  std::optional<PublishedReview> review;
  /// The review's Markdown.
  std::string summary;
  /// For the user, beside the review; may be empty.
  std::string remark;
};

/// Reviews a pull request or a merge group. With `post` it publishes as the service would, answers the commands of
/// a comment that started the workflow, and after a push reviews again the pull requests that it bears on.
StandaloneResult review_standalone(const Settings& settings, const StandaloneReview& request);

/// The repository that the workflow runs on, else the checkout's `origin`.
ForgeAddress repository_at_hand(const GitRepository& checkout);

/// With the credentials of the environment. Throws a usage Error if it is `to_post` and there are none.
Job open_standalone_job(ForgeAddress address, const Settings& settings, bool to_post);

/// Runs `work` again after a failure that can pass, as there is no queue to do that.
void with_retries(const Job& job, const std::function<void()>& work);

}  // namespace abibot
