#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bot/sources/git.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// A library's git repository, on this machine or remote. Commits are full ids. Safe for several threads.
class SdkRepository {
 public:
  virtual ~SdkRepository() = default;

  /// Named without `refs/tags/`.
  virtual std::vector<GitRef> tags() const = 0;
  virtual std::optional<std::string> tag(const std::string& name) const = 0;
  virtual std::optional<std::string> branch(const std::string& name) const = 0;
  /// The tip of the default branch.
  virtual std::optional<std::string> head() const = 0;

  /// The commit whose id starts so, if it is known without a request.
  virtual std::optional<std::string> held_commit(const std::string& id) const = 0;
  /// The same among all that the repository has.
  virtual std::optional<std::string> search_commit(const std::string& id) const = 0;

  /// Where the commit's files can be read.
  virtual GitRepository with_files(const std::string& commit) const = 0;
  /// Where the commits themselves can be read.
  virtual GitRepository with_commits(const std::vector<std::string>& commits) const = 0;
};

/// `address` is a URL or a path. `sources` must outlive the result.
std::unique_ptr<SdkRepository> open_sdk_repository(const Sources& sources, const std::string& address);

}  // namespace abibot
