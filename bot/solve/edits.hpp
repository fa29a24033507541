#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/solve/move.hpp"

namespace abibot {

/// Moves as changes to a commit's files.
struct Edits {
  std::vector<Suggestion> suggestions;
  /// The commands that bring lock files up to date, and what each does to its file, as a version to try.
  std::vector<std::string> commands;
  std::vector<WhatIf> relocked;
};

/// Edits each value where it is written, and leaves the rest of its line alone. Nothing if a value is put together
/// during the build, if its file lists hashes, or if two moves want different things in one place.
std::optional<Edits> edits_for(const Config& config, const Snapshot& snapshot, const Moves& moves);

}  // namespace abibot
