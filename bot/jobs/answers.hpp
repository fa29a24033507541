#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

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
};

struct CommandHandler {
  std::string_view name;
  std::string_view arguments;
  std::string_view summary;
  /// The pull request's author needs no write access for it.
  bool open_to_author = false;
  /// Returns Markdown for the reply, or nothing if the review comment shows the result. Throws a usage Error to refuse.
  std::string (*answer)(const Question&) = nullptr;
};

std::span<const CommandHandler> command_handlers();

}  // namespace abibot
