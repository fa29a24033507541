#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bot/sources/git.hpp"
#include "bot/sources/http.hpp"

namespace abibot {

/// A bare repository that holds what has been asked for of an http or https remote: some commits with their files, and
/// others without. It has no refs, and its history has gaps. What it holds already costs no request.
///
/// Commits are full ids. A function that fetches returns the repository to read them from, and throws an `absent` Error
/// if the remote lacks one. A remote that is not found is `refused`, since that is what forges say of a private one.
/// Safe for several threads and processes, whose fetches take turns.
class GitMirror {
 public:
  /// The policy of `http` decides on the host and the login. `folder` is created by the first fetch.
  GitMirror(Http http, std::filesystem::path folder, const std::string& url);

  /// Asks the remote for the refs whose full names start with one of `prefixes`.
  std::vector<GitRef> refs(const std::vector<std::string>& prefixes) const;
  /// As it is on the disk; nothing if it was never fetched into.
  std::optional<GitRepository> held() const;

  /// The commits with their files, without their history.
  GitRepository fetch_files(const std::vector<std::string>& commits) const;
  /// The commits alone, for their dates.
  GitRepository fetch_commits(const std::vector<std::string>& commits) const;
  /// The commits and all their ancestors, without their files. This always costs a request.
  GitRepository fetch_history(const std::vector<std::string>& commits) const;
  /// All that `merge_base` and `commit_merge` read for `base` and each of `heads`, so that they answer as in a whole
  /// clone.
  GitRepository fetch_for_merges(const std::string& base, const std::vector<std::string>& heads) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace abibot
