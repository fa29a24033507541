#pragma once

#include <set>
#include <string>
#include <vector>

#include "abibot/file_tree.hpp"
#include "bot/formats/projects.hpp"
#include "bot/sources/sdk/crate_source.hpp"

namespace abibot {

/// What a crate's manifest and build script say of it, short of compiling anything.
struct CrateOutline {
  /// The native library that it says it links.
  std::string links;
  CargoFeatures features;
  /// With what they inherit from its workspace.
  std::vector<CargoDependency> dependencies;
  /// The environment variables that may change what its build script is taken to do.
  std::set<std::string> variables;
  bool has_kernels = false;

  void serialize(auto& archive) { archive(links, features, dependencies, variables, has_kernels); }
};

/// Through the cache and a child. Throws Error.
CrateOutline outline_of(const Cache& cache, const Crate& crate);

/// The child's part. `files` has the crate's, which lie in `folder`, and the manifests above them.
CrateOutline read_crate_outline(const std::string& folder, const FileTree& files);

}  // namespace abibot
