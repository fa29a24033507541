#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/location.hpp"
#include "abibot/report.hpp"

// What forges hold, in the terms that GitHub and Gitea share.

namespace abibot {

struct Repository {
  /// `owner/name`.
  std::string name;
  /// The GitHub App's installation; 0 if there is none or it is yet to be looked up.
  std::int64_t installation = 0;
  /// Empty if the forge has not said.
  std::string clone_url;
  std::string default_branch;

  bool operator==(const Repository&) const = default;
};

struct PullRequest {
  std::int64_t number = 0;
  std::string author;
  /// Commits. GitHub's `base` can be behind the tip of `base_branch`.
  std::string head;
  std::string base;
  std::string head_branch;
  std::string base_branch;
  bool open = true;
  /// The `owner/name` that holds `head_branch`; empty if it is gone.
  std::string head_repository;
  /// The author lets those who can write to the base push to `head_branch`.
  bool maintainers_may_edit = false;

  bool operator==(const PullRequest&) const = default;
};

struct Branch {
  std::string tip;
  bool is_protected = false;
};

/// A commit that replaces the bytes of files.
struct NewCommit {
  struct File {
    std::string path;
    std::string bytes;
    std::string old_blob;
    bool executable = false;
  };

  std::string branch;
  std::string parent;
  std::string parent_tree;
  std::string message;
  std::vector<File> files;
};

/// What every comment and issue of abibot's starts with.
inline constexpr std::string_view kMarkerStart = "<!-- abibot:";
inline constexpr std::string_view kCommandWord = "/abibot";
/// The purpose that follows kMarkerStart in the issue of stale pins.
inline constexpr std::string_view kStalePurpose = "stale";
/// Whom the token of GitHub Actions writes as.
inline constexpr std::string_view kActionsLogin = "github-actions[bot]";

struct Comment {
  std::int64_t id = 0;
  std::string author;
  std::string body;
  /// In seconds since 1970.
  std::int64_t created = 0;

  bool operator==(const Comment&) const = default;
};

struct Issue {
  std::int64_t number = 0;
  std::string author;
  std::string body;
  bool open = true;
};

/// A review comment on one line of the head.
struct LineComment {
  Location location;
  std::string body;
};

struct Annotation {
  Location location;
  Severity severity = Severity::error;
  std::string title;
  std::string message;
};

inline constexpr std::string_view kCheckName = "abibot";

struct Check {
  /// Only `failed` blocks a merge.
  enum class State { running, passed, neutral, failed };

  std::string commit;
  /// The pull request to review when someone asks for the check to run again; 0 if there is none.
  std::int64_t pull = 0;
  State state = State::running;
  /// One line of plain text.
  std::string title;
  /// Markdown.
  std::string summary;
  std::vector<Annotation> annotations;
  /// Something was not checked, which a forge without a neutral state has to say in words.
  bool incomplete = false;
  /// The comment to link to; 0 if there is none.
  std::int64_t comment = 0;
};

}  // namespace abibot
