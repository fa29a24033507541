#pragma once

#include "abibot/report.hpp"
#include "bot/sources/git.hpp"

namespace abibot {

/// For `--fix`. Throws a usage Error unless the repository has a work tree.
void require_work_tree(const GitRepository& repository);

/// Writes the edits of the report's plan to the work tree, and says what is left to do. The plan has to be for the work
/// tree as it is.
void write_plan(const GitRepository& repository, const Report& report);

}  // namespace abibot
