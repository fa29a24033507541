// Differences between commits, line by line.

#include "bot/sources/git_state.hpp"

namespace abibot {
namespace {

/// Only `paths` are walked, so that the cost does not grow with the repository.
GitDiff diff_of(git_repository* repository, const GitTree& from, const GitTree& to, std::vector<std::string> paths) {
  std::vector<char*> names;
  names.reserve(paths.size());
  for (std::string& path : paths) names.push_back(path.data());
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  // Attributes often mark a lock file as binary, to keep it out of diffs.
  options.flags = GIT_DIFF_DISABLE_PATHSPEC_MATCH | GIT_DIFF_FORCE_TEXT;
  options.pathspec = {names.data(), names.size()};
  // The repository's configuration could choose others.
  options.old_prefix = "a/";
  options.new_prefix = "b/";
  GitDiff diff;
  check_git(git_diff_tree_to_tree(diff.out(), repository, from.get(), to.get(), &options), "cannot compare commits");
  return diff;
}

std::optional<std::string> new_name(const GitDiff& diff, const std::string& path) {
  git_diff_find_options options = GIT_DIFF_FIND_OPTIONS_INIT;
  options.flags = GIT_DIFF_FIND_RENAMES;
  check_git(git_diff_find_similar(diff.get(), &options), "cannot look for the new name of " + path);
  for (std::size_t index = 0; index < git_diff_num_deltas(diff.get()); ++index) {
    const git_diff_delta* delta = git_diff_get_delta(diff.get(), index);
    if (delta->status == GIT_DELTA_RENAMED && delta->old_file.path == path) return delta->new_file.path;
  }
  return std::nullopt;
}

/// The number that a line of `before` has in `after`; 0 if it was changed or removed.
int moved_line(const std::string& before, const std::string& after, int line) {
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_IGNORE_WHITESPACE_EOL;
  options.context_lines = 0;
  GitHandle<git_patch, git_patch_free> patch;
  check_git(git_patch_from_buffers(patch.out(), before.data(), before.size(), nullptr, after.data(), after.size(),
                                   nullptr, &options),
            "cannot compare files");
  int shift = 0;
  for (std::size_t index = 0; index < git_patch_num_hunks(patch.get()); ++index) {
    const git_diff_hunk* hunk = nullptr;
    check_git(git_patch_get_hunk(&hunk, nullptr, patch.get(), index), "cannot compare files");
    // A hunk that only adds lines names the line before them.
    const int first = hunk->old_start + (hunk->old_lines == 0 ? 1 : 0);
    if (line < first) break;
    if (line < first + hunk->old_lines) return 0;
    shift += hunk->new_lines - hunk->old_lines;
  }
  return line + shift;
}

}  // namespace

std::string GitRepository::patch(const std::string& from, const std::string& to) const {
  std::vector<std::string> paths = changed_paths(from, to);
  if (paths.empty()) return {};
  const std::lock_guard lock(state_->references);
  const GitDiff diff = diff_of(state_->repository.get(), state_->root(from), state_->root(to), std::move(paths));
  git_buf buffer{};
  const std::unique_ptr<git_buf, void (*)(git_buf*)> owner(&buffer, git_buf_dispose);
  check_git(git_diff_to_buf(&buffer, diff.get(), GIT_DIFF_FORMAT_PATCH), "cannot write a patch");
  return {buffer.ptr, buffer.size};
}

std::optional<Location> GitRepository::follow(const std::string& from, const std::string& to,
                                              const Location& location) const {
  const auto before = find_file(from, location.file);
  auto after = find_file(to, location.file);
  Location found = location;
  if (before && !after) {
    std::vector<std::string> paths = changed_paths(from, to);
    std::erase_if(paths, [&](const std::string& path) { return path != before->path && object_id(from, path); });
    const std::lock_guard lock(state_->references);
    const auto renamed =
        new_name(diff_of(state_->repository.get(), state_->root(from), state_->root(to), paths), before->path);
    if (renamed) after = find_file(to, found.file = *renamed);
  }
  if (!before || !after) return std::nullopt;
  if (before->blob == after->blob || found.line == 0) return found;
  found.line = moved_line(read(*before), read(*after), found.line);
  if (found.line == 0) found.column = 0;
  return found;
}

}  // namespace abibot
