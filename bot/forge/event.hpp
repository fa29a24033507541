#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bot/forge/values.hpp"

namespace abibot {

/// Something that calls for work. Fields that its kind has no use for stay empty.
struct Event {
  enum class Kind {
    review,         ///< A pull request was opened, pushed to or given another base, or its check is to run again.
    command,        ///< A comment on a pull request may hold a slash command.
    merge_group,    ///< A merge queue wants a check. `pull` has the group's commits and branches, and no number.
    stale,          ///< The report of stale pins is due. The schedule makes this one, with only `repository` set.
    push,           ///< `pull.base_branch` has moved on from `pull.base`, which is empty if that is not known.
    stale_command,  ///< A comment on the issue of stale pins, whose number is in `pull`, may hold a slash command.
  };

  Kind kind = Kind::review;
  Repository repository;
  /// As it was when the event was sent. Work goes by what the forge says when the work is done.
  PullRequest pull;
  Comment comment;

  bool operator==(const Event&) const = default;
  bool is_command() const { return kind == Kind::command || kind == Kind::stale_command; }
};

/// The event in a webhook delivery from GitHub or Gitea, or nothing if it calls for no work. `name` is the value of
/// `X-GitHub-Event`. Throws Error if the payload is malformed. It makes no request.
std::optional<Event> parse_delivery(std::string_view name, std::string_view payload);

/// The same for the event that started a workflow run on `repository`. Any event of a pull request calls for a review,
/// since the workflow has chosen it.
std::optional<Event> parse_workflow_event(std::string_view name, std::string_view payload,
                                          const std::string& repository);

/// Whether deliveries of this name can call for work.
bool is_subscribed(std::string_view name);

/// JSON with a version in it, which later releases read. `read_event` throws Error on a version that it does not know.
std::string store_event(const Event& event);
Event read_event(std::string_view stored);

/// What the event is about, such as `owner/name#12`. Events with one subject must run one at a time.
std::string subject_of(const Event& event);

/// Whether `later` makes `earlier` needless, be that queued or running. They may have been sent in either order, since
/// a review is always of the newest commit. Among the events of one subject, it holds exactly for two of the same kind
/// that is neither a command nor a push.
bool supersedes(const Event& later, const Event& earlier);

std::string_view to_string(Event::Kind kind);

}  // namespace abibot
