#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "bot/forge/event.hpp"
#include "bot/jobs/job.hpp"

// What each slash command does. A new one is a function and a row in answers.cpp.

namespace abibot {

struct Question {
  const Job& job;
  /// Only its number and author are sure to be known.
  const PullRequest& pull;
  std::string user;
  std::string arguments;
  /// The most bytes that the answer may have.
  std::size_t limit = 0;
  /// The id of the comment that asks.
  std::int64_t comment = 0;
};

/// Who may give a command, beside those with write access.
enum class OpenTo { nobody, author, anyone };

struct CommandHandler {
  std::string_view name;
  std::string_view arguments;
  std::string_view summary;
  OpenTo open_to = OpenTo::nobody;
  /// Returns Markdown for the reply, or nothing if the review comment shows the result. Throws a usage Error to refuse.
  std::string (*answer)(const Question&) = nullptr;
};

/// Those of a pull request, or those of the issue of stale pins.
std::span<const CommandHandler> command_handlers(Event::Kind kind);

}  // namespace abibot
