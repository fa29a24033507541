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

  bool operator==(const PullRequest&) const = default;
};

/// What every comment and issue of abibot's starts with.
inline constexpr std::string_view kMarkerStart = "<!-- abibot:";
inline constexpr std::string_view kCommandWord = "/abibot";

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
};

}  // namespace abibot
