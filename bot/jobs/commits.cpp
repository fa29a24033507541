#include "bot/jobs/commits.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"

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

std::string branch_ref(const std::string& branch) {
  return "refs/heads/" + branch;
}

/// The base repository has this ref for pull requests from forks too.
std::string pull_ref(const PullRequest& pull) {
  return fmt::format("refs/pull/{}/head", pull.number);
}

/// Empty if there is no such ref.
std::string commit_of(const std::vector<GitRef>& refs, const std::string& name) {
  const auto found = std::ranges::find(refs, name, &GitRef::name);
  return found == refs.end() ? "" : found->commit;
}

Commits fetch_commits(const Job& job, const PullRequest& pull) {
  const GitMirror mirror = forge_mirror(job);
  const auto refs = mirror.refs({branch_ref(pull.base_branch), pull_ref(pull)});
  const bool merge_group = pull.number == 0;
  const std::string tip = pull.open && !merge_group ? commit_of(refs, branch_ref(pull.base_branch)) : "";
  const std::string base = tip.empty() ? pull.base : tip;
  if (base.empty()) throw Error("the forge names no base for the pull request");
  try {
    const std::string pushed = commit_of(refs, pull_ref(pull));
    const bool head_is_behind = !pushed.empty() && pushed != pull.head &&
                                mirror.fetch_for_merges(pull.head, {pushed}).merge_base(pull.head, pushed) == pull.head;
    const GitRepository repository = mirror.fetch_for_merges(base, {pull.head});
    const auto ancestor = repository.merge_base(base, pull.head);
    if (!ancestor) throw Error("the pull request shares no history with its base", Error::Kind::usage);
    return {.repository = repository,
            .base = base,
            .merge_base = *ancestor,
            .head = pull.head,
            .later_head = head_is_behind ? pushed : "",
            .closed = !pull.open};
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::absent) throw;
    // A commit from a fork reaches the base repository some time after the event.
    throw Error(error.what(), Error::Kind::unavailable);
  }
}

}  // namespace

GitMirror forge_mirror(const Job& job) {
  const Login login = job.forge->git_login();
  HttpPolicy policy{.offline = job.settings.offline, .hosts = {login.host}, .stop = job.settings.stop};
  if (!login.secret.empty()) policy.logins = {login};
  const Sources sources(job.settings, load_config(std::nullopt, job.settings.config_file));
  const std::string url = job.forge->clone_url();
  // Every fetch adds a pack, and thousands of them slow each read. So a mirror serves for a week, and then ages out of
  // the cache.
  const auto week = std::chrono::floor<std::chrono::weeks>(std::chrono::system_clock::now()).time_since_epoch().count();
  return {Http(std::move(policy)), sources.cache.folder(fmt::format("pull-requests/2/{}/{}", week, url)), url};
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

Commits branch_commit(const Job& job, const GitMirror& mirror, const std::string& branch) {
  const std::string tip = commit_of(mirror.refs({branch_ref(branch)}), branch_ref(branch));
  if (tip.empty()) throw Error(job.forge->repository().name + " has no commit on " + code(branch), Error::Kind::absent);
  return {mirror.fetch_files({tip}), tip, tip, tip};
}

std::vector<std::string> pushed_heads(const GitMirror& mirror, const std::vector<PullRequest>& pulls) {
  std::vector<std::string> names;
  std::ranges::transform(pulls, std::back_inserter(names), pull_ref);
  const auto refs = mirror.refs(names);
  std::vector<std::string> heads;
  for (const PullRequest& pull : pulls) {
    if (!pull.head.empty() && commit_of(refs, pull_ref(pull)) == pull.head) heads.push_back(pull.head);
  }
  return heads;
}

Commits default_branch_commit(const Job& job) {
  job.forge->refresh_repository();
  return branch_commit(job, forge_mirror(job), job.forge->repository().default_branch);
}

}  // namespace abibot
