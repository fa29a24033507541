#pragma once

#include <string>
#include <vector>

#include "bot/jobs/job.hpp"
#include "bot/sources/git_mirror.hpp"

namespace abibot {

/// The commits of one review, and the repository that holds them.
struct Commits {
  GitRepository repository;
  /// The tip of the branch to merge into. The configuration comes from here, so that a change to it needs no rebase to
  /// hold, and cannot be dodged by branching from an old commit.
  std::string base;
  std::string merge_base;
  std::string head;
  /// A commit in memory with the head's uncommitted edits; empty if none count.
  std::string uncommitted;
  /// Why uncommitted edits could not be looked for, if they could not.
  std::string work_tree_fault;
  /// The merge of the head into the base, where a forge has made it. A shallow checkout then needs no `merge_base`.
  std::string trial_merge;
  /// The commit at the pull request's ref, if that descends from `head`: the forge's API is then behind its git server.
  std::string later_head;
  /// The pull request is closed. The base may hold its changes by now, so merging them again would show nothing.
  bool closed = false;
};

/// From revisions that a user names. An empty `head` is HEAD with its uncommitted edits. An empty `base` is the default
/// branch, or the parent of a head that is on that branch and has no edited file. Throws a usage Error that says what
/// to do if there is no merge base.
Commits local_commits(const GitRepository& repository, const std::string& base, const std::string& head);

/// From the job's checkout if that has enough history, else fetched into a mirror. A pull request without a number is
/// a merge group.
Commits pull_request_commits(const Job& job, const PullRequest& pull);

/// The mirror of the job's repository.
GitMirror forge_mirror(const Job& job);

/// The tip of a branch, fetched into the mirror, as `head`.
Commits branch_commit(const Job& job, const GitMirror& mirror, const std::string& branch);

/// Those heads of `pulls` that the remote has at their pull requests' refs.
std::vector<std::string> pushed_heads(const GitMirror& mirror, const std::vector<PullRequest>& pulls);

/// The tip of the default branch, fetched into the mirror, as `head`.
Commits default_branch_commit(const Job& job);

}  // namespace abibot
