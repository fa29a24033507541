#include "bot/jobs/commits.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/git_fetch.hpp"

namespace abibot {
namespace {

constexpr std::string_view kDepthAdvice = "set `fetch-depth: 2` on actions/checkout, with no `filter` or `ref`";

/// Whether it was fetched with a filter, and so lacks the files of other commits.
bool is_partial_clone(const GitRepository& checkout) {
  std::error_code absent;
  return std::ranges::any_of(std::filesystem::directory_iterator(checkout.path() / ".git/objects/pack", absent),
                             [](const auto& file) { return file.path().extension() == ".promisor"; });
}

std::string default_base(const Commits& commits) {
  const GitRepository& repository = commits.repository;
  const std::string& head = commits.head;
  for (const char* name : {"origin/HEAD", "origin/main", "origin/master", "main", "master"}) {
    const auto branch = repository.find_commit(name);
    if (!branch) continue;
    if (repository.merge_base(*branch, head) != head) return *branch;
    const std::vector<std::string> parents = repository.parents(head);
    // New files alone, such as one that takes this run's output, do not turn the review away from the last commit.
    const auto is_tracked = [&](const std::string& path) { return repository.object_id(head, path).has_value(); };
    if (!commits.uncommitted.empty() &&
        (parents.empty() || std::ranges::any_of(repository.changed_paths(head, commits.uncommitted), is_tracked))) {
      return *branch;
    }
    if (parents.empty())
      throw Error("the head is the first commit, so there is nothing to compare it with", Error::Kind::usage);
    if (repository.find_commit(parents.front())) return parents.front();
  }
  if (repository.shallow()) {
    throw Error(fmt::format("the repository is shallow and lacks the base: run `git fetch --unshallow`, or {} and pass "
                            "`--base HEAD^`",
                            kDepthAdvice),
                Error::Kind::usage);
  }
  throw Error("the repository has no `origin/HEAD`, `main` or `master`: name the base with --base", Error::Kind::usage);
}

std::optional<Commits> commits_in_checkout(const Job& job, const GitRepository& checkout, const PullRequest& pull) {
  if (!checkout.find_commit(pull.head) || is_partial_clone(checkout)) return std::nullopt;
  // Both the pull request's own base and a trial merge, as of a workflow that is run again, can be behind the branch.
  std::string base;
  if (pull.open && pull.number != 0 && !pull.base_branch.empty() && !job.settings.offline) {
    optional_call([&] { base = job.forge->branch(pull.base_branch).tip; });
  }
  // Actions checks out a trial merge, whose first parent is the base.
  const std::string merge = checkout.find_commit("HEAD").value_or("");
  const std::vector<std::string> parents = merge.empty() ? std::vector<std::string>() : checkout.parents(merge);
  const bool trial_merge = pull.open && parents.size() == 2 && parents[1] == pull.head;
  if (base.empty()) base = trial_merge ? parents[0] : pull.base;
  if (base.empty() || !checkout.find_commit(base)) return std::nullopt;
  Commits commits{.repository = checkout,
                  .base = base,
                  .merge_base = checkout.merge_base(base, pull.head).value_or(""),
                  .head = pull.head,
                  .trial_merge = trial_merge && parents[0] == base ? merge : "",
                  .closed = !pull.open};
  if (commits.merge_base.empty() && commits.trial_merge.empty()) return std::nullopt;
  return commits;
}

/// A branch's name in the mirror. Its own would not do: a deleted branch `a` would stand in the way of a later `a/b`.
std::string mirrored_branch(const std::string& branch) {
  return "refs/branches/" + sha256_hex(branch);
}

std::string branch_refspec(const std::string& branch) {
  return fmt::format("+refs/heads/{}:{}", branch, mirrored_branch(branch));
}

std::string pull_refspec(const PullRequest& pull) {
  return fmt::format("+{0}:{0}", pull_ref(pull.number));
}

GitRepository fetch_mirror(const Job& job, const std::vector<std::string>& refspecs) {
  const Login login = job.forge->git_login();
  HttpPolicy policy{.offline = job.settings.offline, .hosts = {login.host}, .stop = job.settings.stop};
  if (!login.secret.empty()) policy.logins = {login};
  const Sources sources(job.settings, load_config(std::nullopt, job.settings.config_file));
  const std::string url = job.forge->clone_url();
  return fetch_git(Http(std::move(policy)), sources.cache.folder("pull-requests/1/" + url), url, refspecs);
}

Commits fetch_commits(const Job& job, const PullRequest& pull) {
  const bool merge_group = pull.number == 0;
  std::vector<std::string> refspecs;
  // The base repository has this ref for pull requests from forks too.
  refspecs.push_back(merge_group ? branch_refspec(pull.head_branch) : pull_refspec(pull));
  if (!pull.base_branch.empty()) refspecs.push_back(branch_refspec(pull.base_branch));
  GitRepository mirror = fetch_mirror(job, refspecs);

  const auto tip = pull.open && !merge_group ? mirror.find_commit(mirrored_branch(pull.base_branch)) : std::nullopt;
  const std::string base = tip.value_or(pull.base);
  if (base.empty()) throw Error("the forge names no base for the pull request");
  // A forge moves the pull request's ref some time after the branch.
  if (!mirror.find_commit(pull.head) && !pull.head_branch.empty())
    mirror = fetch_mirror(job, {branch_refspec(pull.head_branch)});
  for (const std::string& commit : {base, pull.head}) {
    if (!mirror.find_commit(commit)) mirror = fetch_mirror(job, {commit});
    if (!mirror.find_commit(commit)) {
      throw Error(fmt::format("{} does not have commit {}", job.forge->clone_url(), commit), Error::Kind::unavailable);
    }
  }
  const auto ancestor = mirror.merge_base(base, pull.head);
  if (!ancestor) throw Error("the pull request shares no history with its base", Error::Kind::usage);
  return {.repository = mirror, .base = base, .merge_base = *ancestor, .head = pull.head, .closed = !pull.open};
}

}  // namespace

std::string pull_ref(std::int64_t number) {
  return fmt::format("refs/pull/{}/head", number);
}

Commits local_commits(const GitRepository& repository, const std::string& base, const std::string& head) {
  const auto commit = [&](const std::string& revision) {
    if (repository.shallow() && !repository.find_commit(revision)) {
      throw Error(fmt::format("the repository is shallow and lacks {}: run `git fetch --unshallow`, or {}",
                              code(revision), kDepthAdvice),
                  Error::Kind::usage);
    }
    return repository.commit(revision);
  };
  Commits commits{.repository = repository, .head = commit(head.empty() ? "HEAD" : head)};
  try {
    if (head.empty()) commits.uncommitted = repository.commit_work_tree();
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::opaque) throw;
    commits.work_tree_fault = error.what();
  }
  if (commits.uncommitted == commits.head) commits.uncommitted.clear();
  commits.base = base.empty() ? default_base(commits) : commit(base);
  const auto ancestor = repository.merge_base(commits.base, commits.head);
  if (!ancestor) {
    throw Error(repository.shallow()
                    ? "the repository is too shallow to hold the merge base: run `git fetch --unshallow`, "
                      "or set `fetch-depth: 0` on actions/checkout"
                    : "the base and the head share no history",
                Error::Kind::usage);
  }
  commits.merge_base = *ancestor;
  return commits;
}

Commits pull_request_commits(const Job& job, const PullRequest& pull) {
  if (job.checkout) {
    if (auto commits = commits_in_checkout(job, *job.checkout, pull)) return *commits;
  }
  try {
    return fetch_commits(job, pull);
  } catch (const ForgeError&) {
    throw;
  } catch (const Error& error) {
    if (!job.checkout || !job.checkout->shallow()) throw;
    throw Error(fmt::format("{}; to do without a fetch, {}", error.what(), kDepthAdvice), error.kind());
  }
}

Commits branch_commit(const Job& job, const std::string& branch, const std::vector<PullRequest>& pulls) {
  std::vector<std::string> refspecs = {branch_refspec(branch)};
  std::ranges::transform(pulls, std::back_inserter(refspecs), pull_refspec);
  const GitRepository mirror = fetch_mirror(job, refspecs);
  const auto tip = mirror.find_commit(mirrored_branch(branch));
  if (!tip) throw Error(job.forge->repository().name + " has no commit on " + code(branch), Error::Kind::absent);
  return {mirror, *tip, *tip, *tip};
}

Commits default_branch_commit(const Job& job) {
  job.forge->refresh_repository();
  return branch_commit(job, job.forge->repository().default_branch);
}

}  // namespace abibot
