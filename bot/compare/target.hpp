#pragma once

#include <cstddef>
#include <vector>

#include "abibot/report.hpp"
#include "bot/compare/pairs.hpp"

namespace abibot {

struct TargetJudgement {
  /// Empty if no native part differs.
  Report report;
  Environments base;
  Environments head;
};

/// What a change breaks and mends in one target. Its two sides are worked out on at most `threads` threads.
TargetJudgement compare_target(const Readers& readers, const Snapshot& base, const Snapshot& head,
                               const TargetPair& pair, Layers layers, std::size_t threads);

/// False if all that moves are SDKs and crates of libraries that abibot would not know in an image or a wheel.
bool needs_environments(const Config& config, const Target& base, const Target& head);

/// What the environment holds, as a report lists it.
std::vector<InstalledVersion> installs_of(const Environment& environment);

}  // namespace abibot
