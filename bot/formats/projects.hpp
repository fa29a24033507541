#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "abibot/pin.hpp"
#include "bot/formats/installer_options.hpp"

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
  /// It is for another system than Linux.
  bool foreign = false;
  /// It comes from a registry that the manifest names.
  bool other_registry = false;
  bool default_features = true;
  std::vector<std::string> features;

  void serialize(auto& archive) {
    archive(key, pin, inherited, optional, dev, foreign, other_registry, default_features, features);
  }
};

/// What each feature of a package turns on.
using CargoFeatures = std::map<std::string, std::vector<std::string>>;

struct CargoManifest {
  /// Empty for a virtual manifest.
  std::string package;
  /// The native library that it says it links.
  std::string links;
  CargoFeatures features;
  std::vector<CargoDependency> dependencies;
  /// The folder that `package.workspace` names, from the repository's root.
  std::optional<std::string> workspace_folder;

  bool is_workspace = false;
  /// Globs over folders, and folders, from the repository's root.
  std::vector<std::string> members;
  std::vector<std::string> default_members;
  std::vector<std::string> excluded;
  std::vector<CargoDependency> workspace_dependencies;
  /// The patches of uncatalogued crates.
  std::vector<Pin> other_patches;
};

/// A package of a Cargo.lock that the repository builds itself.
struct LockedProject {
  struct Dependency {
    std::string name;
    /// Empty where the lock file holds only one version.
    std::string version;
  };

  std::string name;
  /// The catalogued ones.
  std::vector<Dependency> dependencies;
};

/// Any package of a Cargo.lock.
struct LockedCrate {
  Pin pin;
  /// It comes from crates.io or from git, so its name is no secret.
  bool is_public = false;
  std::vector<LockedProject::Dependency> dependencies;
};

struct PythonProject {
  /// Normalised; empty if it has none.
  std::string name;
  std::string requires_python;
  /// The file states the dependencies in full. Otherwise they are computed when the project is built, unless another
  /// file of the folder states them.
  bool complete = true;
};

/// An entry of `tool.uv.sources`: where uv takes a dependency from.
struct UvSource {
  std::string name;
  /// The entry holds only for this extra, this group and this marker, each if it is set.
  std::string extra;
  std::string group;
  std::string marker;
  /// One of these is set. The path is seen from the project's folder.
  std::string index;
  std::string url;
  std::string path;
  bool workspace = false;
  std::string revision;
  /// Where the revision is written, else the address.
  Location location;
};

/// `tool.uv` of a pyproject.toml, or a uv.toml.
struct UvSettings {
  /// Those for every command, and those for `uv pip` alone.
  std::vector<InstallerOption> options;
  std::vector<InstallerOption> pip_options;
  /// Constraints and overrides.
  std::vector<Pin> pins;
  /// The addresses of the named indexes.
  std::map<std::string, std::string> indexes;
  std::vector<UvSource> sources;
  /// Globs over folders, seen from the file's own. Set if it is the root of a workspace.
  std::optional<std::vector<std::string>> members;
  /// Set if they are stated; `all` stands for every group.
  std::optional<std::vector<std::string>> default_groups;
  /// Each list has extras that cannot be installed together.
  std::vector<std::vector<std::string>> conflicts;
};

struct LockEdge {
  std::string name;
  /// These two are set where the lock file holds the package more than once.
  std::string version;
  std::string source;
  std::string marker;
  std::vector<std::string> extras;
  /// The extra or the group of the dependent that asks for it, if one does.
  std::string extra;
  std::string group;
};

struct LockedPackage {
  /// A package of the repository has a `path`, seen from the lock file's folder.
  Pin pin;
  std::string source;
  std::vector<LockEdge> dependencies;
  /// A project of the repository that is no package, so that only its dependencies are installed.
  bool is_virtual = false;
};

struct PythonLock {
  std::vector<LockedPackage> packages;
  /// It lists the project and says who needs what. Otherwise every entry whose marker holds is installed.
  bool has_edges = false;
  /// The command that refuses a stale lock file and the one that mends it; empty if it is not held to its project.
  std::string check_command;
  std::string update_command;
};

}  // namespace abibot
