#include "bot/rules/check.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/rules/rule.hpp"

namespace abibot {
namespace {

constexpr std::array kRules = {
    check_resolvable,        // unresolvable
    check_bindings,          // binding-does-not-compile
    check_skew,              // sdk-runtime-skew
    check_unread,            // No finding: the image, wheels and steps that were not read.
    check_loading,           // Those of the loader's model in analyzers/wheel, such as missing-symbol.
    check_copied_libraries,  // missing-library, -version, -symbol
    check_stages,            // stage-mismatch
    check_copied_python,     // python-mismatch
    check_lockstep,          // version-mismatch
    check_layouts,           // layout-mismatch
    check_replacements,      // pin-replaced
    check_outdated_builds,   // built-before-replacement
    check_opened_by_name,    // missing-library
    check_duplicates,        // duplicate-library
};

/// What to do about a finding that brings no advice of its own. A plan's share takes its place.
constexpr std::array<std::pair<Rule, std::string_view>, 6> kRemedies = {{
    {Rule::binding_does_not_compile, "Use a crate that was written for this SDK, or move the SDK with the crate."},
    {Rule::sdk_runtime_skew, "Build against the version that runs, or install the one that was built against."},
    {Rule::pin_replaced, "Make the pin and the requirement agree, or install with `--no-deps`."},
    {Rule::built_before_replacement, "Compile it after the last step that moves what it links."},
    {Rule::duplicate_library, "Uninstall the copy that is not meant to run."},
    {Rule::unresolvable, "Correct the line, or name the index that has the release."},
}};

std::vector<const Installed*> distributions_in(const Finding& finding, const Environment& environment) {
  std::vector<const Installed*> involved;
  if (const Installed* subject = environment.find(finding.subject)) involved.push_back(subject);
  for (const auto& name : finding.related) {
    if (const Installed* related = environment.find(name)) involved.push_back(related);
  }
  return involved;
}

/// Points at the pin that moved, and says where each distribution's files came from.
void place_finding(Finding& finding, const RuleInput& input) {
  const Scope& scope = input.scope;
  auto involved = distributions_in(finding, input.environment);
  for (const Installed* installed : involved) {
    const Library* library = input.readers.config.library_of_wheel(installed->name);
    if (library != nullptr && library->name != finding.subject) add_once(finding.related, library->name);
    if (!installed->evidence.empty()) add_once(finding.evidence, installed->evidence);
  }
  std::erase_if(involved, [](const Installed* each) { return !each->pin; });
  const auto closest = std::ranges::min_element(involved, {}, [&](const Installed* each) {
    return std::tuple(!scope.pinned.contains(each->pin->name), !scope.moved.contains(each->name));
  });
  if (closest == involved.end()) return;
  finding.location = (*closest)->pin->location;
  if (const auto& pinned = (*closest)->pin->name; pinned != finding.subject && scope.pinned.contains(pinned)) {
    add_once(finding.related, pinned);
  }
}

/// A wheel that an installer might not take, because another source did not answer, proves no error.
void allow_for_doubt(Finding& finding, const Environment& environment) {
  for (const Installed* installed : distributions_in(finding, environment)) {
    if (!installed->file || !installed->problem || finding.severity != Severity::error) continue;
    finding.severity = Severity::warning;
    finding.message += fmt::format(" A source that did not answer may hold another {}.", installed->name);
  }
}

}  // namespace

Report check(const Readers& readers, const Environment& environment, const Scope& scope) {
  RuleInput input(readers, environment, scope);
  Report& report = input.earlier;
  for (const Library* library : scope.libraries) {
    extend(report.unchecked, input.stacks.emplace_back(stack_of(readers, *library, environment)).unchecked);
  }
  for (const auto rule : kRules) report.append(rule(input));

  const auto& name = environment.target.name;
  const auto targets = name.empty() ? std::vector<std::string>() : std::vector{name};
  for (Finding& finding : report.findings) {
    finding.targets = targets;
    const auto* remedy = std::ranges::find(kRemedies, finding.rule, &std::pair<Rule, std::string_view>::first);
    if (finding.fix.empty() && remedy != kRemedies.end()) finding.fix = remedy->second;
    if (!finding.location.file.empty()) continue;
    place_finding(finding, input);
    allow_for_doubt(finding, environment);
  }
  for (Unchecked& item : report.unchecked) item.targets = targets;
  apply_rule_settings(report, readers.config);
  return std::move(report);
}

void apply_rule_settings(Report& report, const Config& config) {
  std::erase_if(report.findings, [&](Finding& finding) {
    const auto setting = config.rules.find(finding.rule);
    if (setting == config.rules.end()) return false;
    finding.severity = setting->second.value_or(finding.severity);
    return !setting->second;
  });
}

Unchecked unchecked_step(const Location& location, const std::string& text, std::string reason) {
  constexpr std::size_t kShownText = 120;
  return {.what = fmt::format("{} at {}", code(shorten(text, kShownText)), code(to_string(location))),
          .reason = std::move(reason),
          .subject = {Subject::Kind::step, location.file + "\n" + text}};
}

Unchecked unchecked_step(const Location& location, const Opaque& step) {
  Unchecked item = unchecked_step(location, step.text, step.reason);
  if (step.past_limit) item.kind = Unchecked::Kind::limit;
  return item;
}

}  // namespace abibot
