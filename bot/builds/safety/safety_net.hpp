#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/repository_pins.hpp"
#include "abibot/unchecked.hpp"
#include "bot/config/config.hpp"
#include "bot/sources/git.hpp"

namespace abibot {

/// The path is that of a manifest, lock, Dockerfile, script, Makefile or CI file, outside docs, tests and the like.
bool may_hold_native_line(std::string_view path);

/// The changed lines that hold a native name with a version, ref or URL, and that no target's recipe accounts for:
/// one item for each file. A recipe accounts for a line if one of its values is written there, or if the line only
/// repeats a value that the same change moves in a recipe.
std::vector<Unchecked> unaccounted_changes(const GitRepository& repository, const std::string& base_commit,
                                           const std::string& head_commit, const RepositoryPins& base,
                                           const RepositoryPins& head, const Config& config);

}  // namespace abibot
