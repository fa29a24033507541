#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "bot/forge/forge.hpp"
#include "bot/sources/git.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// What work on one repository has at hand.
struct Job {
  std::unique_ptr<Forge> forge;
  /// With the forge's host among those allowed.
  Settings settings;
  /// A local repository that may hold the commits already, as in CI.
  std::optional<GitRepository> checkout;
  /// The service will try again, so a source that is unavailable leaves the check pending instead of failing it.
  bool may_wait = false;
  /// Has the pull request reviewed once this work is done.
  std::function<void(const PullRequest&)> review_later;
};

/// Makes no request.
Job open_job(const ForgeAccount& account, Settings settings, const Repository& repository);

/// The sources for a commit's configuration, as `open_sources` gives them. `consent` is a maintainer's.
///
/// Git pins and release pages on the forge are read with its token, unless that is a service's plain token: it can open
/// other repositories, whose contents would then reach this one's comments.
Sources job_sources(const Job& job, const GitRepository& repository, const std::string& commit,
                    const HostTest& consent = {});

/// The configuration by the forge's word on the default branch, without a fetch.
Config default_branch_config(const Job& job);

}  // namespace abibot
