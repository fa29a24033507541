#pragma once

#include <cstddef>
#include <string>

#include "bot/forge/event.hpp"
#include "bot/jobs/job.hpp"

namespace abibot {

/// The most comments with commands that one person gets answered on one pull request in an hour.
inline constexpr std::size_t kCommandsPerHour = 20;
inline constexpr std::size_t kCommandsPerComment = 5;

/// Runs the commands of a comment that their writer may run, reacts to it, and replies at most once.
/// Returns a few words on what was done.
std::string answer_comment(const Job& job, const Event& event);

/// Replies that the comment's commands failed, unless it has its reply.
void reply_with_failure(const Job& job, const Event& event, const std::string& cause);

}  // namespace abibot
