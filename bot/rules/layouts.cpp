#include <algorithm>
#include <string>
#include <vector>

#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/check.hpp"
#include "bot/rules/layout/layout.hpp"
#include "bot/rules/rule.hpp"

// `layout-mismatch` between each distribution and those that it links.

namespace abibot {
namespace {

/// Among given files, only a label or an unmet requirement can say that a package was built for another release. Asking
/// this first spares reading every binary a second time.
bool is_built_for_its_company(const Environment& environment, const Installed& consumer) {
  const auto is_given = [](const auto& entry) { return entry.second.origin == Installed::Origin::given; };
  const auto is_met = [&](const Requirement& requirement) {
    const Installed* required = environment.find(requirement.name);
    return required == nullptr || meets(*required, requirement.specifier);
  };
  return !contains(consumer.version, "+") && std::ranges::all_of(consumer.requirements, is_met) &&
         std::ranges::all_of(environment.distributions, is_given);
}

Report compare_with_stated_build(const RuleInput& input, const std::string& consumer, const std::string& provider) {
  const Library* library = input.readers.config.library_of_wheel(provider);
  const auto& file = input.environment.find(consumer)->file;
  const Installed& providing = *input.environment.find(provider);
  // A guess opens several releases, which a question about local files should not cost.
  const bool infer = library != nullptr && !library->umbrella.empty() && providing.origin != Installed::Origin::given;
  return check_layout(input.readers.python, *input.packages().native(consumer), *input.packages().native(provider),
                      {.index = providing.index,
                       .interpreter = input.environment.interpreter,
                       .infer = infer,
                       .uploaded = file ? file->uploaded : ""});
}

std::vector<LoadedLibrary> libraries_loaded_by(const RuleInput& input, const std::string& consumer) {
  std::vector<const Package*> packages;
  for (const auto& name : input.packages().native_names()) packages.push_back(input.packages().native(name));
  return loaded_libraries(*input.packages().native(consumer), packages, *input.environment.system);
}

bool holds_loaded(const Package& package, const std::vector<LoadedLibrary>& loaded) {
  return std::ranges::any_of(loaded, [&](const LoadedLibrary& library) {
    return library.package == &package ||
           (package.on_disk && package.version.empty() && lies_in(library.path, package.root));
  });
}

/// Whether the loader takes other copies in place of all the provider's libraries.
bool is_shadowed(const Package& provider, const std::vector<LoadedLibrary>& loaded) {
  const Names offered = libraries_of(provider);
  return !holds_loaded(provider, loaded) &&
         std::ranges::any_of(loaded, [&](const LoadedLibrary& library) { return offered.contains(library.name); });
}

/// The first provider of a library counts, so those come first whose copies are loaded. A binary's own search path may
/// even lead to what it was built with.
Report compare_with_given_build(const RuleInput& input, const std::string& consumer) {
  const auto loaded = libraries_loaded_by(input, consumer);
  std::vector<Package> providers;
  for (const Package& built : input.environment.built_with) {
    if (holds_loaded(built, loaded)) providers.push_back(built);
  }
  for (const bool is_loaded : {true, false}) {
    for (const auto& name : input.packages().native_names()) {
      const Package& package = *input.packages().native(name);
      if (!input.scope.affected.contains(name) && holds_loaded(package, loaded) == is_loaded)
        providers.push_back(package);
    }
  }
  return check_layout(input.readers.sources, *input.packages().native(consumer), providers,
                      input.environment.built_with);
}

}  // namespace

Report check_layouts(const RuleInput& input) {
  const Scope& scope = input.scope;
  Report report;
  for (const auto& consumer : scope.affected) {
    if (input.packages().native(consumer) == nullptr) continue;
    if (!input.environment.built_with.empty()) {
      report.append(compare_with_given_build(input, consumer));
      continue;
    }
    // Layouts matter only where the loader lets the two meet.
    const bool refused = std::ranges::any_of(input.earlier.findings, [&](const Finding& finding) {
      return finding.subject == consumer && finding.severity == Severity::error && !finding.object.empty();
    });
    if (refused || is_built_for_its_company(input.environment, *input.environment.find(consumer))) continue;
    for (const auto& provider : input.packages().providers_of(consumer)) {
      if (!scope.moved.contains(consumer) && !scope.moved.contains(provider)) continue;
      const Report compared = compare_with_stated_build(input, consumer, provider);
      if (compared.empty() || !is_shadowed(*input.packages().native(provider), libraries_loaded_by(input, consumer)))
        report.append(compared);
    }
  }
  return report;
}

}  // namespace abibot
