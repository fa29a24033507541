#include "bot/review/python/check_wheels.hpp"

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "bot/review/python/replaced.hpp"
#include "bot/review/python/site.hpp"
#include "bot/review/python/wheel_commands.hpp"
#include "bot/review/python/wheel_fixes.hpp"

namespace abibot {
namespace {

/// The distributions whose pins moved have items of their own, which come first.
std::vector<Unchecked> unread_in_scope(const Site& site, const WheelScope& scope) {
  const auto needed = site.dependencies_of(scope.affected);
  std::vector<const Installed*> pinned;
  std::vector<const Installed*> others;
  for (const auto& [name, distribution] : site.unread()) {
    if (!scope.open_ended && !scope.moved.contains(name) && !needed.contains(name)) continue;
    (scope.pinned.contains(name) ? pinned : others).push_back(&distribution);
  }
  auto unread = unread_wheels(pinned);
  extend(unread, unread_wheels(others));
  return unread;
}

/// Layouts matter only where the loader lets the two meet.
Report check_layouts(const Site& site, const WheelScope& scope, const Report& loading) {
  Report report;
  for (const auto& consumer : scope.affected) {
    const bool refused = std::ranges::any_of(loading.findings, [&](const Finding& finding) {
      return finding.subject == consumer && finding.severity == Severity::error;
    });
    if (refused) continue;
    for (const auto& provider : site.providers_of(consumer)) {
      if (scope.moved.contains(consumer) || scope.moved.contains(provider)) {
        report.append(site.compare_layouts(consumer, provider));
      }
    }
  }
  return report;
}

/// Points at the pin that moved, and says where each side's files came from.
void place_finding(Finding& finding, const Site& site, const WheelScope& scope) {
  std::vector<const Installed*> involved;
  auto names = finding.related;
  names.insert(names.begin(), finding.subject);
  for (const auto& name : names) {
    if (const Installed* installed = site.environment().find(name)) involved.push_back(installed);
    const Library* library = site.python().sources().config.library_of_wheel(name);
    if (library != nullptr && library->name != finding.subject) add_once(finding.related, library->name);
  }
  for (const Installed* installed : involved) {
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

}  // namespace

Report check_wheels(const PythonSource& python, const Environment& environment, const WheelScope& scope) {
  const Site site(python, environment);
  Report report{.unchecked = unread_in_scope(site, scope)};
  const auto loading = site.load(scope.affected);
  extend(report.findings, loading.findings);
  report.append({.unchecked = loading.unchecked, .checked = loading.checked});
  report.append(check_layouts(site, scope, loading));
  if (scope.fixes) {
    add_wheel_fixes(report.findings, site, scope);
    report.verify = wheel_commands(site, scope, report.findings);
  }
  report.append(check_replacements(site, scope));
  for (auto& finding : report.findings) {
    place_finding(finding, site, scope);
    finding.targets = {environment.target.name};
  }
  for (auto& item : report.unchecked) item.targets = {environment.target.name};
  return report;
}

}  // namespace abibot
