#include <string>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/install.hpp"
#include "bot/rules/loading.hpp"
#include "bot/rules/rule.hpp"

// `pin-replaced` for each native distribution that a requirement excludes, where either side moved. Where the change
// brings the requirement and the installer would refuse it, the report also has what fails once it has its way.

namespace abibot {
namespace {

/// "pinned at `FILE:LINE`", or whatever else brought the version in.
std::string provenance(const Installed& distribution) {
  if (distribution.origin == Installed::Origin::image || distribution.origin == Installed::Origin::stated) {
    return "that comes with the image";
  }
  if (distribution.is_pinned()) return "pinned at " + code(to_string(distribution.pin->location));
  return distribution.required_by.empty() ? "that is installed"
                                          : fmt::format("that {} needs", distribution.required_by);
}

Finding replacement_finding(const Replacement& replacement, const Installed& dependent, const Installed& after) {
  const Installed& before = replacement.before;
  const auto requirement = code(before.name + replacement.specifier);
  Finding finding{.rule = Rule::pin_replaced,
                  .severity = Severity::warning,
                  .subject = before.name,
                  .related = {dependent.name},
                  .entity = dependent.name};
  if (!before.evidence.empty()) add_once(finding.evidence, before.evidence);
  if (replacement.refused) {
    finding.headline = fmt::format("{} requires {}, not {}", dependent.label(), requirement, before.label());
    finding.message = fmt::format(
        "{} requires {}, which excludes the {} {}. pip refuses to install both with one command; installed one after "
        "the other, the later one silently decides the version.",
        dependent.label(), requirement, before.label(), provenance(before));
  } else {
    finding.headline = fmt::format("{} replaces {} with {}", dependent.label(), before.label(), after.label());
    finding.message = fmt::format("{} requires {}, so installing it silently replaces the {} {} with {}.",
                                  dependent.label(), requirement, before.label(), provenance(before), after.label());
  }
  return finding;
}

/// The errors of the replaced distribution's users with the version that is required.
Report load_as_required(const RuleInput& input, const Replacement& replacement, const Installed& dependent) {
  const auto& name = replacement.before.name;
  const Location location = dependent.pin.value_or(Pin()).location;
  Environment trial = input.environment;
  run_install(
      input.readers.python, trial,
      {.pins =
           {{.name = name, .text = replacement.specifier, .location = location, .index = replacement.before.index}}},
      location);
  const PackageSet required(input.readers.python, trial);
  const Package* present = input.packages().native(name);
  if (present == nullptr || required.native(name) == nullptr) return {};
  auto report = load_distributions(input.readers.config, required,
                                   input.packages().users_of(name, libraries_of(*present)), {.all_rules = false});
  report.checked.clear();
  std::erase_if(report.findings, [&](const Finding& finding) { return !has(finding.related, name); });
  for (auto& finding : report.findings) {
    finding.related.push_back(replacement.by);
    finding.message += fmt::format(" That is the {} which {} requires.", name, dependent.label());
  }
  return report;
}

}  // namespace

Report check_replacements(const RuleInput& input) {
  const Scope& scope = input.scope;
  Report report;
  for (const auto& replacement : input.environment.replacements) {
    const auto& name = replacement.before.name;
    const Installed* dependent = input.environment.find(replacement.by);
    const Installed* after = input.environment.find(name);
    if (dependent == nullptr || after == nullptr ||
        (!scope.moved.contains(name) && !scope.moved.contains(replacement.by)))
      continue;
    // A later step may have put the version back.
    if (!replacement.refused && after->label() == replacement.before.label()) continue;
    if (is_native(input.readers.python, *after) != true) continue;
    // The dependencies of a distribution move with it, and nobody has pinned them.
    const Installed& before = replacement.before;
    const bool follows =
        before.origin == Installed::Origin::dependency && before.required_by == replacement.by && !before.is_pinned();
    if (!follows) report.append({.findings = {replacement_finding(replacement, *dependent, *after)}});
    if (replacement.refused && !scope.moved.contains(name))
      report.append(load_as_required(input, replacement, *dependent));
  }
  return report;
}

}  // namespace abibot
