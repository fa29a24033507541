// The work tree as a commit in memory.

#include "analyzers/base/system/environment.hpp"
#include "analyzers/base/system/files.hpp"
#include "bot/sources/git_state.hpp"

namespace abibot {
namespace {

/// The file in which the user ignores names for all repositories. libgit2 is kept from the user's configuration, so it
/// does not find this by itself.
std::filesystem::path user_ignore_file() {
  const std::filesystem::path home = environment_variable("HOME");
  const std::filesystem::path xdg = environment_variable("XDG_CONFIG_HOME");
  const std::filesystem::path folder = (xdg.empty() ? home / ".config" : xdg) / "git";
  for (const auto& file : {home / ".gitconfig", folder / "config"}) {
    GitHandle<git_config, git_config_free> config;
    GitHandle<git_config_entry, git_config_entry_free> entry;
    if (git_config_open_ondisk(config.out(), file.c_str()) != 0 ||
        git_config_get_entry(entry.out(), config.get(), "core.excludesfile") != 0 || entry.get()->value == nullptr) {
      continue;
    }
    const std::string value = entry.get()->value;
    return value.starts_with("~/") ? home / value.substr(2) : std::filesystem::path(value);
  }
  return folder / "ignore";
}

GitContent content_of(const git_diff_file& file) {
  return {file.id, static_cast<git_filemode_t>(file.mode)};
}

git_diff_options work_tree_options() {
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  options.flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS | GIT_DIFF_INCLUDE_TYPECHANGE;
  // A submodule counts by the commit that is checked out in it.
  options.ignore_submodules = GIT_SUBMODULE_IGNORE_DIRTY;
  return options;
}

GitChanges staged_changes(git_repository* repository, const GitTree& head, git_index* index) {
  const git_diff_options options = work_tree_options();
  GitDiff diff;
  check_git(git_diff_tree_to_index(diff.out(), repository, head.get(), index, &options), "cannot read staged edits");
  GitChanges changes;
  for (std::size_t at = 0; at < git_diff_num_deltas(diff.get()); ++at) {
    const git_diff_delta& delta = *git_diff_get_delta(diff.get(), at);
    if (delta.status == GIT_DELTA_DELETED) {
      changes[delta.old_file.path] = std::nullopt;
    } else if (delta.status != GIT_DELTA_CONFLICTED) {
      changes[delta.new_file.path] = content_of(delta.new_file);
    }
  }
  return changes;
}

bool is_outside_sparse_checkout(git_index* index, const char* path) {
  const git_index_entry* entry = git_index_get_bypath(index, path, 0);
  return entry != nullptr && (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) != 0;
}

void add_unstaged_changes(GitChanges& changes, git_repository* repository, git_index* index, MemoryObjects& memory) {
  const git_diff_options options = work_tree_options();
  GitDiff diff;
  check_git(git_diff_index_to_workdir(diff.out(), repository, index, &options), "cannot read the work tree");
  const std::filesystem::path folder = git_repository_workdir(repository);
  for (std::size_t at = 0; at < git_diff_num_deltas(diff.get()); ++at) {
    const git_diff_delta& delta = *git_diff_get_delta(diff.get(), at);
    const git_diff_file& file = delta.new_file;
    GitContent content = content_of(file);
    if (delta.status == GIT_DELTA_DELETED || content.mode == GIT_FILEMODE_UNREADABLE) {
      if (!is_outside_sparse_checkout(index, file.path)) changes[file.path] = std::nullopt;
      continue;
    }
    // A folder here is another repository that was cloned into this one.
    if (content.mode == GIT_FILEMODE_TREE) continue;
    if (content.mode == GIT_FILEMODE_COMMIT) {
      if (git_oid_is_zero(&content.id) != 0) continue;
    } else if (content.mode != GIT_FILEMODE_LINK &&
               (delta.status == GIT_DELTA_UNTRACKED ||
                std::filesystem::file_size(folder / file.path) > GitRepository::kFileLimit)) {
      // People keep data sets and virtual environments in a checkout without ignoring them.
      content.id = memory.add_unread_file(folder / file.path);
    } else {
      check_git(git_blob_create_from_workdir(&content.id, repository, file.path),
                std::string("cannot read ") + file.path);
    }
    changes[file.path] = content;
  }
}

}  // namespace

std::string GitRepository::commit_work_tree() const {
  std::string head = commit("HEAD");
  if (!work_folder()) return head;
  const std::lock_guard lock(state_->references);
  git_repository* repository = state_->repository.get();
  GitHandle<git_index, git_index_free> index;
  // libgit2 knows neither a split nor a sparse index.
  const std::string doing = "cannot read git's index";
  check_git(git_repository_index(index.out(), repository), doing, Error::Kind::opaque);
  check_git(git_index_read(index.get(), 0), doing, Error::Kind::opaque);
  // A clone that was made with --no-checkout has no index, and its files are not deleted.
  if (git_index_entrycount(index.get()) == 0 && !std::filesystem::exists(git_index_path(index.get()))) return head;

  std::error_code unreadable;
  if (const auto file = user_ignore_file(); std::filesystem::is_regular_file(file, unreadable)) {
    check_git(git_ignore_add_rule(repository, read_file(file, kFileLimit).c_str()), "cannot read " + file.string());
  }
  GitChanges changes = staged_changes(repository, state_->root(head), index.get());
  add_unstaged_changes(changes, repository, index.get(), *state_->memory);
  return state_->commit_changes(head, changes);
}

}  // namespace abibot
