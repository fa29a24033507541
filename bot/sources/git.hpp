#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/file_tree.hpp"
#include "abibot/location.hpp"

namespace abibot {

struct GitFile {
  std::string path;
  std::string blob;
  /// The blob is a symbolic link's target.
  bool link = false;
  bool executable = false;
  /// `blob` is the id of a commit in another repository, and cannot be read.
  bool submodule = false;
};

enum class Submodules { skip, include };

struct GitRef {
  std::string name;
  std::string commit;

  void serialize(auto& archive) { archive(name, commit); }
};

/// Reads a local repository, bare or not. Commits and blobs are full hex ids. Safe for several threads.
///
/// The commits that it makes live in memory, for this object and its copies alone. Nothing is written to the
/// repository.
class GitRepository {
 public:
  /// Opens the repository that holds `path`, or throws a usage Error.
  explicit GitRepository(const std::filesystem::path& path);
  /// Opens the bare repository at `path`, creating it first if there is none.
  static GitRepository open_mirror(const std::filesystem::path& path);

  const std::filesystem::path& path() const;
  /// The root of the work tree; nothing if the repository is bare.
  std::optional<std::filesystem::path> work_folder() const;
  bool shallow() const;
  std::optional<std::string> remote_url(const std::string& name) const;

  std::optional<std::string> find_commit(const std::string& revision) const;
  /// Throws an `absent` Error if there is no such revision.
  std::string commit(const std::string& revision) const;
  /// The parents may be absent from a shallow repository.
  std::vector<std::string> parents(const std::string& commit) const;
  /// The best common ancestors; several after criss-cross merges. None also if the search meets an absent commit.
  std::vector<std::string> merge_bases(const std::string& a, const std::string& b) const;
  /// The first of `merge_bases`.
  std::optional<std::string> merge_base(const std::string& a, const std::string& b) const;
  /// Whether the repository holds every folder and file of the commit.
  bool has_files(const std::string& commit) const;
  /// The committer's time, in seconds since 1970.
  std::int64_t commit_time(const std::string& commit) const;
  /// The refs under a prefix such as `refs/tags/`, named without it.
  std::vector<GitRef> refs(const std::string& prefix) const;

  /// The files at or below `path` whose full paths `wanted` accepts, in the order of their paths.
  std::vector<GitFile> list(const std::string& commit, const std::string& path = {},
                            const std::function<bool(std::string_view)>& wanted = {},
                            Submodules submodules = Submodules::skip) const;
  /// The regular file that `path` leads to, through symbolic links within the commit.
  std::optional<GitFile> find_file(const std::string& commit, const std::string& path) const;
  /// The id of the file or folder at `path`, which may be empty for the root.
  std::optional<std::string> object_id(const std::string& commit, const std::string& path) const;
  /// Throws Error if the blob is absent or longer than `limit`.
  std::string read(const GitFile& file, std::uint64_t limit = kFileLimit) const;
  /// Follows symbolic links within the commit. Nothing if there is no such file.
  std::optional<std::string> read(const std::string& commit, const std::string& path,
                                  std::uint64_t limit = kFileLimit) const;
  /// The files and submodules that are added, removed or changed from one commit to the other.
  std::vector<std::string> changed_paths(const std::string& from, const std::string& to) const;
  /// A unified diff that `git apply` takes; empty if the files are the same.
  std::string patch(const std::string& from, const std::string& to) const;
  /// Where a place in `from` is in `to`, across a renaming too. The line is 0 if `to` lacks it, and there is nothing if
  /// `to` lacks the file.
  std::optional<Location> follow(const std::string& from, const std::string& to, const Location& location) const;

  /// A child of `commit` in which these files have these bytes. Modes are kept, a symbolic link stands for the file
  /// that it leads to, and an absent file is added. Equal arguments give equal ids; no change gives `commit`.
  std::string commit_edits(const std::string& commit, const FileTree& files) const;
  /// What merging `head` into `base` gives, which is `head` if that is ahead. Nothing if they conflict.
  /// Throws a usage Error if they share no history.
  std::optional<std::string> commit_merge(const std::string& base, const std::string& head) const;
  /// A child of HEAD with the uncommitted edits, staged or not, and the new files that are not ignored; HEAD itself if
  /// there are none. A new file is not read until its bytes are wanted, so its id is no hash of them.
  std::string commit_work_tree() const;

  static constexpr std::uint64_t kFileLimit = std::uint64_t{32} << 20;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace abibot
