#include "bot/rules/loading.hpp"

#include <vector>

#include "analyzers/base/text/text.hpp"
#include "bot/environment/local/disk.hpp"
#include "bot/rules/origins.hpp"
#include "bot/rules/rule.hpp"
#include "bot/rules/suppliers.hpp"

// The rules of the loader's model in analyzers/wheel.

namespace abibot {

Report load_distributions(const Config& config, const PackageSet& packages, const Names& consumers,
                          const CheckOptions& options) {
  const System& system = *packages.environment().system;
  std::vector<Package> loaded;
  std::vector<Package> providers;
  bool on_disk = system.tree.files.empty();
  for (const auto& name : packages.native_names()) {
    const Package& package = (consumers.contains(name) ? loaded : providers).emplace_back(*packages.native(name));
    on_disk = on_disk && package.on_disk;
  }
  if (loaded.empty()) return {};
  try {
    auto report = on_disk ? check_on_disk(loaded, providers, system, options.all_rules)
                          : check_packages(loaded, providers, system, options);
    allow_for_unread_suppliers(report, config, packages);
    add_origins(report);
    return report;
  } catch (const Error& error) {
    const Package& first = loaded.front();
    const auto what = first.label() + (loaded.size() > 1 ? " and " + counted(loaded.size() - 1, "other package") : "");
    return {.unchecked = {unchecked_by(error, {Subject::Kind::distribution, first.name}, what)}};
  }
}

Report check_loading(const RuleInput& input) {
  if (input.scope.affected.empty()) return {};
  return load_distributions(
      input.readers.config, input.packages(), input.scope.affected,
      {.all_rules = !input.scope.loading_only, .lost = {input.scope.removed_libraries, input.scope.hidden_libraries}});
}

}  // namespace abibot
