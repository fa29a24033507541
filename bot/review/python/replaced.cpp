#include "bot/review/python/replaced.hpp"

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/python/resolver.hpp"

namespace abibot {
namespace {

/// "pinned at `FILE:LINE`", or whatever else brought the version in.
std::string provenance(const Installed& distribution) {
  if (distribution.origin == Installed::Origin::image || distribution.origin == Installed::Origin::stated) {
    return "that comes with the image";
  }
  if (distribution.pin && distribution.pin->name == distribution.name) {
    return "pinned at " + code(to_string(distribution.pin->location));
  }
  return fmt::format("that {} needs", distribution.required_by);
}

Finding replacement_finding(const Environment& environment, const Replacement& replacement) {
  const Installed& before = replacement.before;
  const Installed& asker = *environment.find(replacement.by);
  const Installed& after = *environment.find(before.name);
  const auto requirement = code(before.name + replacement.specifier);
  Finding finding{
      .rule = Rule::pin_replaced, .severity = Severity::warning, .subject = before.name, .related = {asker.name}};
  finding.entity = asker.name;
  if (!before.evidence.empty()) add_once(finding.evidence, before.evidence);
  if (replacement.refused) {
    finding.headline = fmt::format("{} requires {}, not {}", asker.label(), requirement, before.label());
    finding.message = fmt::format(
        "{} requires {}, which excludes the {} {}. pip refuses to install both with one command; installed one after "
        "the other, the later one silently decides the version.",
        asker.label(), requirement, before.label(), provenance(before));
  } else {
    finding.headline = fmt::format("{} replaces {} with {}", asker.label(), before.label(), after.label());
    finding.message = fmt::format("{} requires {}, so installing it silently replaces the {} {} with {}.",
                                  asker.label(), requirement, before.label(), provenance(before), after.label());
  }
  finding.fix = fmt::format("Use a release of {} that allows {}, or pin {} and move what is built for it along.",
                            asker.name, before.label(), requirement);
  return finding;
}

/// The errors of the replaced distribution's users with the version that is required.
Report check_as_required(const Site& site, const Replacement& replacement) {
  const auto& name = replacement.before.name;
  Environment trial = site.environment();
  const Pin pin{.name = name,
                .text = replacement.specifier,
                .location = trial.find(replacement.by)->pin.value_or(Pin()).location,
                .index = replacement.before.index};
  try {
    install_together(site.python(), trial, {&pin});
  } catch (const Error& error) {
    return {.unchecked = {{code(name + replacement.specifier), error.what()}}};
  }
  const Site required(site.python(), trial);
  if (site.native(name) == nullptr || required.native(name) == nullptr) return {};
  auto report = required.load(site.users_of(name, libraries_of(*site.native(name))), {.all_rules = false});
  report.checked.clear();
  std::erase_if(report.findings, [&](const Finding& finding) { return !has(finding.related, name); });
  for (auto& finding : report.findings) {
    finding.related.push_back(replacement.by);
    finding.message += fmt::format(" That is the {} which {} requires.", name, trial.find(replacement.by)->label());
    finding.fix = fmt::format("Use a release of {} that allows {}.", replacement.by, replacement.before.label());
  }
  return report;
}

}  // namespace

Report check_replacements(const Site& site, const WheelScope& scope) {
  Report report;
  for (const auto& replacement : site.environment().replacements) {
    const auto& name = replacement.before.name;
    const bool native =
        site.native(name) != nullptr || site.python().sources().config.library_of_wheel(name) != nullptr;
    if (!native || !(scope.moved.contains(name) || scope.moved.contains(replacement.by))) continue;
    report.append({.findings = {replacement_finding(site.environment(), replacement)}});
    if (replacement.refused && !scope.moved.contains(name)) report.append(check_as_required(site, replacement));
  }
  return report;
}

}  // namespace abibot
