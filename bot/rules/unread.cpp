#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "analyzers/base/text/text.hpp"
#include "bot/rules/check.hpp"
#include "bot/rules/rule.hpp"

// What bears on the question and was not read: the image, wheels, and steps of the recipe.

namespace abibot {
namespace {

/// One item for each cause.
void list_wheels(const RuleInput& input, const std::vector<std::string>& names, Report& report) {
  struct Group {
    const Error* problem = nullptr;
    std::vector<std::string> names;
    std::vector<std::string> labels;
  };
  std::map<std::string, Group> by_cause;
  for (const auto& name : names) {
    const Error& problem = input.packages().problems().at(name);
    Group& group = by_cause.try_emplace(problem.what(), Group{&problem}).first->second;
    group.names.push_back(name);
    group.labels.push_back(code(input.environment.find(name)->label()));
  }
  for (const auto& [cause, group] : by_cause) {
    const auto what = (group.names.size() == 1 ? "the wheel " : "the wheels ") + prose_list(group.labels, "and", 4);
    report.unchecked.push_back(
        unchecked_by(*group.problem, {Subject::Kind::distribution, join(group.names, " ")}, what));
  }
}

/// The distributions whose pins moved have items of their own, which come first.
void list_distributions(const RuleInput& input, Report& report) {
  const Scope& scope = input.scope;
  if (scope.affected.empty() && !scope.open_ended) return;
  const auto needed = input.environment.dependencies_of(scope.affected);
  std::vector<std::string> pinned;
  std::vector<std::string> others;
  for (const auto& [name, problem] : input.packages().problems()) {
    if (!scope.open_ended && !scope.moved.contains(name) && !needed.contains(name)) continue;
    (scope.pinned.contains(name) ? pinned : others).push_back(name);
  }
  list_wheels(input, pinned, report);
  list_wheels(input, others, report);
}

void list_image(const Runtime& runtime, Report& report) {
  if (runtime.known()) report.checked.push_back(runtime.evidence);
  if (runtime.gap && !runtime.known()) report.unchecked.push_back(*runtime.gap);
  if (!runtime.image) return;
  for (Unchecked problem : runtime.image->problems) {
    problem.what += " in " + runtime.reference;
    report.unchecked.push_back(std::move(problem));
  }
}

}  // namespace

Report check_unread(const RuleInput& input) {
  Report report;
  list_distributions(input, report);
  if (input.scope.image) list_image(input.environment.runtime, report);
  if (!input.scope.open_ended) return report;
  for (const Step& step : input.environment.target.recipe.steps) {
    if (const auto* opaque = std::get_if<Opaque>(&step.action))
      report.unchecked.push_back(unchecked_step(step.location, *opaque));
  }
  return report;
}

}  // namespace abibot
