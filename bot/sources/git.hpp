#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace abibot {

struct GitFile {
  std::string path;
  std::string blob;
  /// The blob is a symbolic link's target.
  bool link = false;
};

struct GitRef {
  std::string name;
  std::string commit;
};

/// Reads a local repository, bare or not. Commits and blobs are full hex ids. Safe for several threads.
class GitRepository {
 public:
  /// Opens the repository that holds `path`, or throws a usage Error.
  explicit GitRepository(const std::filesystem::path& path);
  /// Opens the bare repository at `path`, creating it first if there is none.
  static GitRepository open_mirror(const std::filesystem::path& path);

  const std::filesystem::path& path() const;
  bool shallow() const;
  std::optional<std::string> remote_url(const std::string& name) const;

  std::optional<std::string> find_commit(const std::string& revision) const;
  /// Throws an `absent` Error if there is no such revision.
  std::string commit(const std::string& revision) const;
  /// The parents may be absent from a shallow repository.
  std::vector<std::string> parents(const std::string& commit) const;
  std::optional<std::string> merge_base(const std::string& a, const std::string& b) const;
  /// The committer's time, in seconds since 1970.
  std::int64_t commit_time(const std::string& commit) const;
  /// The refs under a prefix such as `refs/tags/`, named without it.
  std::vector<GitRef> refs(const std::string& prefix) const;

  /// The files at or below `path` whose full paths `wanted` accepts, in the order of their paths.
  std::vector<GitFile> list(const std::string& commit, const std::string& path = {},
                            const std::function<bool(std::string_view)>& wanted = {}) const;
  /// The id of the file or folder at `path`, which may be empty for the root.
  std::optional<std::string> object_id(const std::string& commit, const std::string& path) const;
  /// Throws Error if the blob is absent or longer than `limit`.
  std::string read(const GitFile& file, std::uint64_t limit = kFileLimit) const;
  /// Follows symbolic links within the commit. Nothing if there is no such file.
  std::optional<std::string> read(const std::string& commit, const std::string& path,
                                  std::uint64_t limit = kFileLimit) const;
  /// The files that are added, removed or changed from one commit to the other.
  std::vector<std::string> changed_paths(const std::string& from, const std::string& to) const;

  static constexpr std::uint64_t kFileLimit = std::uint64_t{32} << 20;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace abibot
