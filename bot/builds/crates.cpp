#include "bot/builds/crates.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fnmatch.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/cargo_features.hpp"

namespace abibot {
namespace {

class CargoWorkspaces {
 public:
  CargoWorkspaces(const PinFiles& files, CratePins& result) : result_(result) {
    for (const auto& [path, file] : files) {
      if (file.role == FileRole::cargo_lock) locks_[folder_of(path)] = {path, &file};
      if (file.role == FileRole::cargo_manifest) manifests_[folder_of(path)] = &file;
    }
    for (const auto& [folder, file] : manifests_) {
      if (file->cargo) resolve(folder, *file->cargo);
    }
  }

  /// One for each workspace, and for each package that is in none.
  std::vector<CargoBuild> builds() const {
    std::map<std::string_view, std::vector<std::string_view>> members;
    for (const auto& [folder, package] : packages_) {
      const auto root = root_of(folder);
      // A package that its workspace does not list joins it through a path dependency, or else stands alone.
      if (root == folder || lists_member(root, folder)) {
        members[root].push_back(folder);
      } else if (locks_.contains(folder)) {
        members[folder].push_back(folder);
      }
    }
    std::vector<CargoBuild> found;
    found.reserve(members.size());
    for (const auto& [root, folders] : members) found.push_back(build(root, folders));
    return found;
  }

 private:
  const CargoManifest* manifest_in(std::string_view folder) const {
    const auto found = manifests_.find(folder);
    return found != manifests_.end() && found->second->cargo ? &*found->second->cargo : nullptr;
  }

  bool lists_member(std::string_view root, std::string_view folder) const {
    const CargoManifest* manifest = manifest_in(root);
    return manifest != nullptr && std::ranges::any_of(manifest->members, [&](const std::string& glob) {
             return glob == folder ||
                    fnmatch(glob.c_str(), std::string(folder).c_str(), contains(glob, "**") ? 0 : FNM_PATHNAME) == 0;
           });
  }

  /// The folder of the package's workspace, else its own. A manifest that could not be read may be that workspace.
  std::string_view root_of(std::string_view folder) const {
    if (const auto& named = manifest_in(folder)->workspace_folder) return *named;
    for (std::string_view above = folder;; above = folder_of(above)) {
      const CargoManifest* manifest = manifest_in(above);
      if (manifest == nullptr && manifests_.contains(above)) return above;
      const auto excludes = [&](const std::string& path) {
        return (std::string(folder) + "/").starts_with(path + "/");
      };
      if (manifest != nullptr && manifest->is_workspace &&
          (std::ranges::none_of(manifest->excluded, excludes) || has(manifest->members, folder))) {
        return above;
      }
      if (above.empty()) return folder;
    }
  }

  void resolve(std::string_view folder, const CargoManifest& manifest) {
    CargoPackage& package =
        packages_[folder] = {.name = manifest.package, .folder = std::string(folder), .manifest = &manifest};
    const auto root = root_of(folder);
    const CargoManifest* workspace = manifest_in(root);
    for (CargoDependency dependency : manifest.dependencies) {
      if (dependency.inherited) {
        const CargoDependency* shared =
            workspace == nullptr ? nullptr : workspace_dependency(*workspace, dependency.key);
        if (shared == nullptr && !dependency.pin.library.empty() &&
            manifests_.contains(root) == (workspace != nullptr)) {
          result_.problems.push_back(
              {dependency.pin.location, code(dependency.key) + " is inherited, but no workspace defines it"});
        }
        package.complete = package.complete && workspace != nullptr;
        if (shared == nullptr) continue;
        dependency = inherit_dependency(std::move(dependency), *shared);
      }
      package.dependencies.push_back(std::move(dependency));
    }
    package.complete = package.complete && manifests_.at(folder)->problems.empty() &&
                       (workspace == nullptr || manifests_.at(root)->problems.empty());
  }

  CargoBuild build(std::string_view root, std::vector<std::string_view> folders) const {
    CargoBuild result{.folder = std::string(root), .root = manifest_in(root)};
    if (const auto manifest = manifests_.find(root); manifest != manifests_.end())
      result.patches = manifest->second->pins;
    std::set<std::string_view> locked;
    if (const auto lock = locks_.find(root); lock != locks_.end()) {
      std::tie(result.lock_path, result.lock) = lock->second;
      for (const LockedProject& project : result.lock->locked_projects) locked.insert(project.name);
    }
    std::set<std::string_view> seen(folders.begin(), folders.end());
    for (std::size_t i = 0; i < folders.size(); ++i) {
      CargoPackage& package = result.packages.emplace_back(packages_.at(folders[i]));
      package.member = folders[i] == root || root_of(folders[i]) == root;
      // Cargo locks all that a member can ask for, but of other packages only what the build turns on.
      if (!package.member) std::erase_if(package.dependencies, [](const auto& dependency) { return dependency.dev; });
      for (const CargoDependency& dependency : package.dependencies) {
        const Pin& pin = dependency.pin;
        const auto next = pin.path.empty() ? packages_.end() : packages_.find(pin.path == "." ? "" : pin.path);
        const bool off = dependency.optional && !package.member && !locked.contains(pin.name);
        if (next != packages_.end() && !off && seen.insert(next->first).second) folders.push_back(next->first);
      }
    }
    return result;
  }

  CratePins& result_;
  /// Each by its folder.
  std::map<std::string_view, const FilePins*> manifests_;
  std::map<std::string_view, std::pair<std::string, const FilePins*>> locks_;
  std::map<std::string_view, CargoPackage> packages_;
};

}  // namespace

CratePins collect_crates(const PinFiles& files) {
  CratePins result;
  for (const auto& [path, file] : files) {
    if (file.role == FileRole::cargo_lock || file.cargo) extend(result.pins, file.pins);
    if (!file.cargo) continue;
    for (const auto* list : {&file.cargo->dependencies, &file.cargo->workspace_dependencies}) {
      for (const CargoDependency& dependency : *list) {
        if (!dependency.inherited && !dependency.pin.library.empty()) result.pins.push_back(dependency.pin);
      }
    }
  }
  result.builds = CargoWorkspaces(files, result).builds();
  for (const CargoBuild& build : result.builds) extend(result.findings, check_cargo_build(build));
  return result;
}

}  // namespace abibot
