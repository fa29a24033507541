#include <algorithm>
#include <string>
#include <vector>

#include "analyzers/base/text/text.hpp"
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

Report compare_with_given_build(const RuleInput& input, const std::string& consumer) {
  std::vector<Package> providers;
  for (const auto& name : input.packages().native_names()) {
    if (!input.scope.affected.contains(name)) providers.push_back(*input.packages().native(name));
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
      if (scope.moved.contains(consumer) || scope.moved.contains(provider)) {
        report.append(compare_with_stated_build(input, consumer, provider));
      }
    }
  }
  return report;
}

}  // namespace abibot
