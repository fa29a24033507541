// Commits in memory: of edits, and of merges.

#include <algorithm>

#include "analyzers/base/text/text.hpp"
#include "bot/sources/git_state.hpp"

namespace abibot {
namespace {

/// The tree with the changes; nothing if no file is left in it. A tree that is null is empty.
std::optional<git_oid> changed_tree(git_repository* repository, const git_tree* tree, const GitChanges& changes) {
  GitHandle<git_treebuilder, git_treebuilder_free> builder;
  check_git(git_treebuilder_new(builder.out(), repository, tree), "cannot change a folder");
  const auto put = [&](const std::string& name, const std::optional<GitContent>& content) {
    if (content) {
      check_git(git_treebuilder_insert(nullptr, builder.get(), name.c_str(), &content->id, content->mode),
                "cannot change " + name);
    } else if (git_treebuilder_get(builder.get(), name.c_str()) != nullptr) {
      check_git(git_treebuilder_remove(builder.get(), name.c_str()), "cannot remove " + name);
    }
  };

  std::map<std::string, GitChanges> folders;
  for (const auto& [path, content] : changes) {
    const std::size_t slash = path.find('/');
    if (slash != std::string::npos) {
      folders[path.substr(0, slash)].emplace(path.substr(slash + 1), content);
    } else if (content || !is_folder(git_treebuilder_get(builder.get(), path.c_str()))) {
      put(path, content);
    }
  }
  for (const auto& [name, inside] : folders) {
    const git_tree_entry* entry = git_treebuilder_get(builder.get(), name.c_str());
    GitTree before;
    if (is_folder(entry)) {
      check_git(git_tree_lookup(before.out(), repository, git_tree_entry_id(entry)), "cannot read " + name);
    }
    if (const auto after = changed_tree(repository, before.get(), inside)) {
      put(name, GitContent{*after, GIT_FILEMODE_TREE});
    } else if (is_folder(entry)) {
      // Otherwise a file has taken the folder's place.
      put(name, std::nullopt);
    }
  }
  if (git_treebuilder_entrycount(builder.get()) == 0) return std::nullopt;
  git_oid id{};
  check_git(git_treebuilder_write(&id, builder.get()), "cannot change a folder");
  return id;
}

git_oid write_object(git_odb* objects, const std::string& bytes, git_object_t type) {
  git_oid id{};
  check_git(git_odb_write(&id, objects, bytes.data(), bytes.size(), type), "cannot keep an object in memory");
  return id;
}

bool is_large_blob(git_odb* objects, const git_tree_entry* entry) {
  std::size_t size = 0;
  git_object_t type{};
  return entry != nullptr && git_tree_entry_type(entry) == GIT_OBJECT_BLOB &&
         git_odb_read_header(&size, &type, objects, git_tree_entry_id(entry)) == 0 && size > GitRepository::kFileLimit;
}

}  // namespace

std::string GitRepository::State::commit_tree(const git_oid& tree, const std::vector<std::string>& parents) const {
  std::string text = "tree " + hex_of(&tree) + "\n";
  git_time_t time = 0;
  for (const std::string& parent : parents) {
    text += "parent " + parent + "\n";
    time = std::max(time, git_commit_time(commit(parent).get()));
  }
  const std::string signature = " abibot <abibot> " + std::to_string(time) + " +0000\n";
  const git_oid id =
      write_object(objects.get(), text + "author" + signature + "committer" + signature + "\n", GIT_OBJECT_COMMIT);
  return hex_of(&id);
}

std::string GitRepository::State::commit_changes(const std::string& parent, const GitChanges& changes) const {
  const GitTree before = root(parent);
  const auto changed = changed_tree(repository.get(), before.get(), changes);
  const git_oid after = changed ? *changed : write_object(objects.get(), "", GIT_OBJECT_TREE);
  return git_oid_equal(&after, git_tree_id(before.get())) != 0 ? parent : commit_tree(after, {parent});
}

std::string GitRepository::commit_edits(const std::string& commit, const FileTree& files) const {
  GitChanges changes;
  for (const auto& [path, bytes] : files) {
    const auto file = find_file(commit, path);
    if (!file && (path.empty() || resolve_path("", path) != path || object_id(commit, path))) {
      throw Error("cannot edit " + code(path) + ", which is no file of the repository");
    }
    changes[file ? file->path : path] =
        GitContent{write_object(state_->objects.get(), bytes, GIT_OBJECT_BLOB),
                   file && file->executable ? GIT_FILEMODE_BLOB_EXECUTABLE : GIT_FILEMODE_BLOB};
  }
  // The builder of trees reads the repository's configuration.
  const std::lock_guard lock(state_->references);
  return state_->commit_changes(commit, changes);
}

std::optional<std::string> GitRepository::commit_merge(const std::string& base, const std::string& head) const {
  const auto ancestor = merge_base(base, head);
  if (!ancestor) throw Error("the base and the head share no history", Error::Kind::usage);
  if (*ancestor == base) return head;
  if (*ancestor == head) return base;

  git_merge_options options = GIT_MERGE_OPTIONS_INIT;
  options.flags |= GIT_MERGE_SKIP_REUC;
  // libgit2 would expand any number of trees, which `changed_paths` refuses, and load files of any size.
  bool shared_file = false;
  bool large_file = false;
  for (const std::string& path : changed_paths(*ancestor, head)) {
    const auto in_base = object_id(base, path);
    const bool shared = in_base != object_id(*ancestor, path) && in_base != object_id(head, path);
    const bool large = is_large_blob(state_->objects.get(), state_->entry(head, path).get());
    if (shared && large) return std::nullopt;
    shared_file |= shared;
    large_file |= large;
  }
  // The search for similar files reads all that were added or removed, and matters only where both sides touch one.
  if (!shared_file || large_file) options.rename_threshold = 100;

  const std::lock_guard lock(state_->references);
  GitHandle<git_index, git_index_free> merged;
  check_git(git_merge_commits(merged.out(), state_->repository.get(), state_->commit(base).get(),
                              state_->commit(head).get(), &options),
            "cannot merge " + head + " into " + base);
  if (git_index_has_conflicts(merged.get()) != 0) return std::nullopt;
  git_oid tree{};
  check_git(git_index_write_tree_to(&tree, merged.get(), state_->repository.get()),
            "cannot merge " + head + " into " + base);
  return state_->commit_tree(tree, {base, head});
}

}  // namespace abibot
