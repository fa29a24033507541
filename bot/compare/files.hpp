#pragma once

#include <vector>

#include "abibot/report.hpp"
#include "bot/compare/pairs.hpp"

// What a commit's files say apart from any target. `of_targets` is what the targets have given so far.

namespace abibot {

/// `lock-mismatch` for what moves, the files that could not be read, and the safety net's lines.
Report compare_files(const Config& config, const Snapshot& base, const Snapshot& head, const Report& of_targets);

/// The same for one commit.
Report standing_of_files(const Snapshot& snapshot, const Report& of_targets);

/// What can be said of catalogued SDK and crate pins that move in no target.
Report compare_outside_targets(const Readers& readers, const Snapshot& base, const Snapshot& head,
                               const std::vector<TargetPair>& pairs);

}  // namespace abibot
