#pragma once

#include <vector>

#include "abibot/report.hpp"
#include "bot/builds/cargo_build.hpp"
#include "bot/formats/parsed_files.hpp"

namespace abibot {

struct CratePins {
  /// The requirements, patches and lock entries of catalogued crates. An inherited one is the workspace's own.
  std::vector<Pin> pins;
  std::vector<Problem> problems;
  /// `lock-mismatch`, without targets.
  std::vector<Finding> findings;
  /// They point into the files.
  std::vector<CargoBuild> builds;
};

/// Puts the Cargo files together into workspaces, and checks each against its lock file.
CratePins collect_crates(const PinFiles& files);

}  // namespace abibot
