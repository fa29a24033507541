#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abibot/pin.hpp"

// What manifests and lock files say of the repository's own packages, as far as it ties several files together.

namespace abibot {

struct CargoDependency {
  /// The name in the manifest, which `package` may have changed in `pin`.
  std::string key;
  Pin pin;
  /// `workspace = true`: the pin is the workspace's dependency of the same key.
  bool inherited = false;
  bool optional = false;
  bool dev = false;

  void serialize(auto& archive) { archive(key, pin, inherited, optional, dev); }
};

/// Of its dependencies it holds the catalogued ones, those with a path and the inherited ones.
struct CargoManifest {
  /// Empty for a virtual manifest.
  std::string package;
  std::vector<CargoDependency> dependencies;
  /// The folder that `package.workspace` names, from the repository's root.
  std::optional<std::string> workspace_folder;

  bool is_workspace = false;
  /// Globs over folders, and folders, from the repository's root.
  std::vector<std::string> members;
  std::vector<std::string> excluded;
  std::vector<CargoDependency> workspace_dependencies;

  void serialize(auto& archive) {
    archive(package, dependencies, workspace_folder, is_workspace, members, excluded, workspace_dependencies);
  }
};

struct PythonProject {
  /// Normalised; empty if it has none.
  std::string name;
  std::string requires_python;

  void serialize(auto& archive) { archive(name, requires_python); }
};

struct LockedProject {
  struct Dependency {
    std::string name;
    /// Empty where the lock file holds only one version.
    std::string version;
    /// The extra that asks for it, if one does.
    std::string extra;

    void serialize(auto& archive) { archive(name, version, extra); }
  };

  std::string name;
  /// From the repository's root. A Cargo.lock does not say.
  std::string folder;
  /// From a Cargo.lock, the catalogued ones.
  std::vector<Dependency> dependencies;

  void serialize(auto& archive) { archive(name, folder, dependencies); }
};

}  // namespace abibot
