#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "bot/formats/reader.hpp"

namespace abibot {

struct CargoPackage {
  std::string name;
  /// With what they inherit filled in.
  std::vector<CargoDependency> dependencies;
  /// It belongs to the workspace, and is not only reached through a path.
  bool member = false;
  /// No problem hides one of its dependencies.
  bool complete = true;
  std::string folder;
  const CargoManifest* manifest = nullptr;
};

/// The packages that Cargo resolves together: a workspace and its path dependencies.
struct CargoBuild {
  std::string folder;
  std::vector<CargoPackage> packages;
  std::vector<Pin> patches;
  std::string lock_path;
  /// Null if there is no lock file.
  const FilePins* lock = nullptr;
  /// Null if it could not be read.
  const CargoManifest* root = nullptr;
};

/// For each catalogued crate: requirements that exclude each other, and a lock file that `--locked` would refuse.
std::vector<Finding> check_cargo_build(const CargoBuild& build);

}  // namespace abibot
