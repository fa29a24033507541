#include "bot/builds/workspace_crates.hpp"

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/cargo_features.hpp"

namespace abibot {
namespace {

using CrateEdges = std::multimap<std::string_view, std::string_view>;

std::set<std::string_view> crates_reached(std::vector<std::string_view> pending, const CrateEdges& edges) {
  std::set<std::string_view> reached;
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (!reached.insert(name).second) continue;
    for (auto [edge, end] = edges.equal_range(name); edge != end; ++edge) pending.push_back(edge->second);
  }
  return reached;
}

bool is_selected(const CargoPackage& package, const CargoBuild& build, const CargoRun& run) {
  if (!run.packages.empty() && !run.whole_workspace) return matches_any(run.packages, package.name);
  if (run.whole_workspace || !run.folder) return package.member;
  if (*run.folder != build.folder || build.root == nullptr) return package.folder == *run.folder;
  if (!build.root->default_members.empty()) return matches_any(build.root->default_members, package.folder);
  return build.root->package.empty() ? package.member : package.folder == build.folder;
}

}  // namespace

WorkspaceCrates::WorkspaceCrates(const CargoBuild& build, const Config& config) : build_(build), config_(config) {
  for (std::size_t i = 0; i < build.packages.size(); ++i) by_folder_[build.packages[i].folder] = i;
  if (build.lock != nullptr && !build.lock->pins.empty()) trace_lock();
}

void WorkspaceCrates::trace_lock() {
  std::set<std::string_view> own;
  std::vector<std::string_view> direct;
  for (const CargoPackage& package : build_.packages) {
    own.insert(package.name);
    for (const CargoDependency& dependency : package.dependencies) direct.push_back(dependency.pin.name);
  }
  CrateEdges dependencies;
  CrateEdges dependents;
  for (const LockedCrate& crate : build_.lock->locked_crates) {
    if (own.contains(crate.pin.name) && config_.library_of_crate(crate.pin.name) == nullptr) continue;
    for (const auto& dependency : crate.dependencies) {
      dependencies.emplace(crate.pin.name, dependency.name);
      dependents.emplace(dependency.name, crate.pin.name);
    }
  }
  const auto traced = crates_reached(direct, dependencies);
  std::map<std::string, std::vector<std::string_view>> by_library;
  for (const Pin& entry : build_.lock->pins) {
    by_library[entry.library].push_back(entry.name);
    if (!traced.contains(entry.name) && !own.contains(entry.name)) untraced_.push_back(&entry);
  }
  for (const auto& [library, crates] : by_library) {
    for (const std::string_view name : crates_reached(crates, dependents)) leads_to_[std::string(name)].insert(library);
  }
}

std::set<std::string> WorkspaceCrates::libraries_of(const Pin& dependency) const {
  const auto found = leads_to_.find(dependency.name);
  auto libraries = found != leads_to_.end() ? found->second : std::set<std::string>();
  if (!dependency.library.empty()) libraries.insert(dependency.library);
  return libraries;
}

/// With `everything`, also the features that the command may turn on.
std::map<std::size_t, WorkspaceCrates::Features> WorkspaceCrates::roots(const CargoRun* run, bool everything) const {
  std::map<std::size_t, Features> roots;
  for (std::size_t i = 0; i < build_.packages.size(); ++i) {
    const CargoPackage& package = build_.packages[i];
    if (run != nullptr ? !is_selected(package, build_, *run) : !package.member) continue;
    Features& features = roots[i];
    if (run == nullptr || run->default_features) features.insert("default");
    for (const std::string& feature : run != nullptr ? run->features : Features())
      features.insert(feature.starts_with(package.name + "/") ? feature.substr(package.name.size() + 1) : feature);
    const bool all = run == nullptr ? everything : run->all_features || (everything && run->open_features);
    for (const auto& [name, implied] : package.manifest->features) {
      if (all) features.insert(name);
    }
    for (const CargoDependency& dependency : package.dependencies) {
      // Whichever feature turns a dependency on, it has the features of its own line.
      if (all || (run == nullptr && !libraries_of(dependency.pin).empty())) features.insert("dep:" + dependency.key);
    }
  }
  return roots;
}

WorkspaceCrates::Demands WorkspaceCrates::follow(std::map<std::size_t, Features> features, bool with_dev) const {
  Demands demands;
  std::set<std::size_t> pending;
  for (const auto& [index, asked] : features) pending.insert(index);
  while (!pending.empty()) {
    const std::size_t index = pending.extract(pending.begin()).value();
    const CargoPackage& package = build_.packages[index];
    const auto active = activate_features(package.manifest->features, package.dependencies, features[index], with_dev);
    for (const auto& [position, asked] : active.dependencies) {
      const Pin& pin = package.dependencies[position].pin;
      if (!libraries_of(pin).empty()) demands[&pin].insert(asked.begin(), asked.end());
      const auto next = pin.path.empty() ? by_folder_.end() : by_folder_.find(pin.path == "." ? "" : pin.path);
      if (next == by_folder_.end()) continue;
      const auto [entry, first] = features.try_emplace(next->second);
      const std::size_t known = entry->second.size();
      entry->second.insert(asked.begin(), asked.end());
      if (first || entry->second.size() > known) pending.insert(next->second);
    }
  }
  return demands;
}

std::vector<AskedCrate> WorkspaceCrates::asked(const CargoRun* run) const {
  Demands certain = follow(roots(run, false), false);
  std::map<std::pair<Location, std::string>, AskedCrate> found;
  for (const auto& [pin, possible] : follow(roots(run, true), run == nullptr)) {
    AskedCrate& crate =
        found.try_emplace({pin->location, pin->name}, AskedCrate{pin->name, pin->location, libraries_of(*pin)})
            .first->second;
    crate.features.merge(certain[pin]);
    crate.possible_features.insert(possible.begin(), possible.end());
  }
  std::vector<AskedCrate> crates;
  crates.reserve(found.size() + untraced_.size());
  for (auto& [place, crate] : found) crates.push_back(std::move(crate));
  for (const Pin* entry : untraced_) crates.push_back({entry->name, entry->location, {entry->library}});
  return crates;
}

std::vector<Pin> WorkspaceCrates::wrappers(const std::string& library) const {
  std::set<Pin> pins;
  const auto add = [&](const Pin& pin) {
    if (libraries_of(pin).contains(library) && config_.library_of_crate(pin.name) == nullptr) pins.insert(pin);
  };
  if (leads_to_.empty()) return {};
  for (const CargoPackage& package : build_.packages) {
    for (const CargoDependency& dependency : package.dependencies) add(dependency.pin);
  }
  if (build_.root != nullptr) std::ranges::for_each(build_.root->other_patches, add);
  for (const LockedCrate& crate : build_.lock->locked_crates) add(crate.pin);
  return {pins.begin(), pins.end()};
}

}  // namespace abibot
