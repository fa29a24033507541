#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "abibot/pin.hpp"

namespace abibot {

/// A command of a recipe that compiles the repository's Rust code, such as `cargo build` or `maturin build`.
struct CargoRun {
  /// The repository's folder that it builds; nothing if that is not known.
  std::optional<std::string> folder;
  /// `--package`, and `--workspace`.
  std::vector<std::string> packages;
  bool whole_workspace = false;
  std::set<std::string> features;
  bool default_features = true;
  bool all_features = false;
  /// A value that is not known may name more features.
  bool open_features = false;
  /// The image of its stage and the catalogued wheels that are pinned there, unless they are the target's own.
  std::optional<Pin> image;
  std::vector<Pin> wheels;

  bool operator==(const CargoRun&) const = default;
  void serialize(auto& archive) {
    archive(folder, packages, whole_workspace, features, default_features, all_features, open_features, image, wheels);
  }
};

/// A dependency that a workspace builds, and that is a catalogued crate or leads to one.
struct AskedCrate {
  /// Of its pin, which is among the target's pins or wrappers. That is a lock entry if no manifest is seen to lead to
  /// the crate, and nothing is then known of its features.
  std::string name;
  Location location;
  /// The catalogue entries of the crates that it leads to, or is.
  std::set<std::string> libraries;
  /// The features that are asked of it, with `default`; and those with the ones that only some builds ask for.
  std::set<std::string> features;
  std::set<std::string> possible_features;

  bool operator==(const AskedCrate&) const = default;
  void serialize(auto& archive) { archive(name, location, libraries, features, possible_features); }
};

/// How a target builds its crates.
struct CargoUse {
  std::vector<CargoRun> runs;
  /// The names of the environment variables that the build scripts see.
  std::set<std::string> variables;
  /// One list for each set of packages whose features Cargo unifies.
  std::vector<std::vector<AskedCrate>> builds;
  /// The requirements, patches and lock entries of the uncatalogued crates that lead to catalogued ones.
  std::vector<Pin> wrappers;

  bool operator==(const CargoUse&) const = default;
  void serialize(auto& archive) { archive(runs, variables, builds, wrappers); }
};

}  // namespace abibot
