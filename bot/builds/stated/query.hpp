#pragma once

#include <optional>
#include <string>

#include "bot/recipe/shell/command.hpp"
#include "bot/recipe/shell/disk.hpp"

namespace abibot::stated {

/// `jq` and `yq`, as far as workflows use them to pick a matrix or a version from a file: paths, `[]`, lists,
/// objects, `map`, `select` and comparisons. Nothing for any other filter.
std::optional<ShellResult> run_query(const Disk& disk, const std::string& folder, const ShellCommand& command);

}  // namespace abibot::stated
