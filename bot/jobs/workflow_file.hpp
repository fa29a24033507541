#pragma once

#include <filesystem>
#include <string>

#include "bot/sources/git.hpp"

namespace abibot {

/// Writes the workflow that runs abibot into the work tree, and returns its path. `copy` is the repository on GitHub
/// that holds abibot, as `OWNER/NAME` or `OWNER/NAME@REF`; if empty, the one that released this program. Throws a usage
/// Error if another file is there already.
std::filesystem::path write_workflow_file(const GitRepository& repository, std::string copy);

}  // namespace abibot
