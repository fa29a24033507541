#include "bot/formats/cargo_features.hpp"

#include <algorithm>

#include "analyzers/base/text/lists.hpp"

namespace abibot {

ActiveFeatures activate_features(const CargoFeatures& table, const std::vector<CargoDependency>& dependencies,
                                 const std::set<std::string>& asked, bool with_dev) {
  ActiveFeatures active;
  std::set<std::string> seen;
  std::set<std::string> turned_on;
  std::map<std::string, std::set<std::string>> forwarded;
  for (std::vector<std::string> pending(asked.begin(), asked.end()); !pending.empty();) {
    const std::string item = std::move(pending.back());
    pending.pop_back();
    if (!seen.insert(item).second) continue;
    if (const auto slash = item.find('/'); slash != std::string::npos) {
      const bool weak = slash > 0 && item[slash - 1] == '?';
      const std::string key = item.substr(0, weak ? slash - 1 : slash);
      forwarded[key].insert(item.substr(slash + 1));
      if (weak) continue;
      turned_on.insert(key);
      const auto is_optional = [&](const CargoDependency& each) { return each.optional && each.key == key; };
      if (std::ranges::any_of(dependencies, is_optional)) pending.push_back(key);
    } else if (item.starts_with("dep:")) {
      turned_on.insert(item.substr(4));
    } else {
      active.features.insert(item);
      // An optional dependency is a feature of its own, unless the table has one of that name.
      const auto implied = table.find(item);
      if (implied == table.end()) turned_on.insert(item);
      if (implied != table.end()) extend(pending, implied->second);
    }
  }
  for (std::size_t i = 0; i < dependencies.size(); ++i) {
    const CargoDependency& dependency = dependencies[i];
    if (dependency.foreign || (dependency.dev && !with_dev) ||
        (dependency.optional && !turned_on.contains(dependency.key)))
      continue;
    auto& features = active.dependencies[i] = forwarded[dependency.key];
    features.insert(dependency.features.begin(), dependency.features.end());
    if (dependency.default_features) features.insert("default");
  }
  return active;
}

CargoDependency inherit_dependency(CargoDependency own, const CargoDependency& shared) {
  own.pin = shared.pin;
  own.other_registry = shared.other_registry;
  own.default_features = shared.default_features || own.default_features;
  extend(own.features, shared.features);
  return own;
}

const CargoDependency* workspace_dependency(const CargoManifest& workspace, const std::string& key) {
  // The reader gives a table's entries in the order of their keys.
  const auto found = std::ranges::lower_bound(workspace.workspace_dependencies, key, {}, &CargoDependency::key);
  return found != workspace.workspace_dependencies.end() && found->key == key ? &*found : nullptr;
}

}  // namespace abibot
