#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bot/sources/git.hpp"
#include "bot/sources/git_memory.hpp"
#include "bot/sources/libgit.hpp"

// What the files that implement GitRepository share.

namespace abibot {

using GitCommit = GitHandle<git_commit, git_commit_free>;
using GitDiff = GitHandle<git_diff, git_diff_free>;
using GitTree = GitHandle<git_tree, git_tree_free>;
using GitTreeEntry = GitHandle<git_tree_entry, git_tree_entry_free>;

inline git_oid oid_of(const std::string& hex) {
  git_oid id{};
  check_git(git_oid_fromstr(&id, hex.c_str()), hex + " is not an object id");
  return id;
}

inline std::string hex_of(const git_oid* id) {
  return git_oid_tostr_s(id);
}

inline bool is_folder(const git_tree_entry* entry) {
  return entry != nullptr && git_tree_entry_type(entry) == GIT_OBJECT_TREE;
}

/// What a path is to hold.
struct GitContent {
  git_oid id{};
  git_filemode_t mode = GIT_FILEMODE_BLOB;
};

/// By path; no content removes the file.
using GitChanges = std::map<std::string, std::optional<GitContent>>;

struct GitRepository::State {
  GitCommit commit(const std::string& id) const;
  GitTree root(const std::string& id) const;
  /// Null if there is none.
  GitTreeEntry entry(const std::string& id, const std::string& at) const;

  /// A commit in memory. It takes its time from the parents, so that equal arguments give equal ids.
  std::string commit_tree(const git_oid& tree, const std::vector<std::string>& parents) const;
  /// `parent` itself if the changes leave its files as they are.
  std::string commit_changes(const std::string& parent, const GitChanges& changes) const;

  std::filesystem::path path;
  GitHandle<git_repository, git_repository_free> repository;
  GitHandle<git_odb, git_odb_free> objects;
  /// Owned by `objects`.
  MemoryObjects* memory = nullptr;
  /// libgit2 locks its object store, but not all of a repository's other state.
  std::mutex references;
  /// The trees of which `has_files` has found all that lies below them. `references` guards it.
  std::set<git_oid, GitIdOrder> whole_trees;
};

}  // namespace abibot
