#pragma once

#include <string>

#include "abibot/report.hpp"
#include "bot/jobs/answers.hpp"

namespace abibot {

/// Tells one patch from another; empty if the report has none that can be committed.
std::string patch_digest(const Report& report);

/// `/abibot fix`: commits the patch that the review comment shows to the pull request's branch, and has the result
/// reviewed. A command that runs twice commits once.
std::string answer_fix(const Question& question);

}  // namespace abibot
