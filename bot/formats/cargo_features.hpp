#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "bot/formats/projects.hpp"

namespace abibot {

/// What some features turn on in one package.
struct ActiveFeatures {
  /// Those that were asked for, and those that follow from them.
  std::set<std::string> features;
  /// The dependencies that are built, by index, each with the features that are asked of it.
  std::map<std::size_t, std::set<std::string>> dependencies;
};

/// Follows `asked` as Cargo does, through `dep:NAME`, `NAME/FEATURE` and `NAME?/FEATURE`. Dependencies for other
/// systems are never built, and those for tests only `with_dev`.
ActiveFeatures activate_features(const CargoFeatures& table, const std::vector<CargoDependency>& dependencies,
                                 const std::set<std::string>& asked, bool with_dev = false);

/// A dependency that is `workspace = true`, with the workspace's source and the features of both.
CargoDependency inherit_dependency(CargoDependency own, const CargoDependency& shared);

/// The workspace's dependency of that key; null if it has none.
const CargoDependency* workspace_dependency(const CargoManifest& workspace, const std::string& key);

}  // namespace abibot
