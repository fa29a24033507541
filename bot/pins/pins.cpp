#include "bot/pins/pins.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/pins/crates.hpp"
#include "bot/pins/mismatch.hpp"
#include "bot/pins/target_pins.hpp"
#include "bot/pins/targets.hpp"

namespace abibot {
namespace {

std::vector<Pin> every_pin(const PinFiles& files, std::vector<Pin> pins) {
  for (const auto& [path, file] : files) {
    std::vector<const PinGroup*> groups = {&file};
    for (const Section& section : file.sections) groups.push_back(&section);
    for (const PinGroup* group : groups) {
      extend(pins, group->pins);
      if (group->image) pins.push_back(*group->image);
    }
    extend(pins, file.listed);
  }
  const auto place = [](const Pin& pin) { return std::tie(pin.location, pin.name, pin.text); };
  std::ranges::stable_sort(pins, {}, place);
  pins.erase(std::ranges::unique(pins, {}, place).begin(), pins.end());
  return pins;
}

void add_crates(Target& target, const std::vector<Pin>& crates) {
  std::set<std::string> sdks;
  for (const Pin& pin : target.pins) {
    if (pin.kind == PinKind::sdk) sdks.insert(pin.library);
  }
  if (sdks.empty()) return;
  std::ranges::copy_if(crates, std::back_inserter(target.pins),
                       [&](const Pin& pin) { return sdks.contains(pin.library); });
}

/// One install for each step of the target's wheel pins.
void add_recipe(Target& target) {
  std::set<int> steps;
  for (const Pin& pin : target.pins) {
    if (pin.kind == PinKind::wheel && pin.role == PinRole::requirement) steps.insert(pin.step);
  }
  for (const int step : steps) {
    Install install;
    std::ranges::copy_if(target.pins, std::back_inserter(install.pins), [&](const Pin& pin) {
      return pin.kind == PinKind::wheel && (pin.role == PinRole::lock || pin.step == step || !steps.contains(pin.step));
    });
    target.recipe.steps.push_back({install, install.pins.front().location});
  }
}

/// Adds the conflicts within each target, and gives every finding the targets that it holds for.
std::vector<Finding> mismatches(const std::vector<Finding>& of_locks, const std::vector<Target>& targets) {
  std::map<std::pair<Location, std::string>, Finding> found;
  std::multimap<Location, Finding*> by_place;
  for (const Finding& finding : of_locks) {
    const auto [entry, first] = found.try_emplace({finding.location, finding.message}, finding);
    if (first) by_place.emplace(finding.location, &entry->second);
  }
  for (const Target& target : targets) {
    const auto add_target = [&](Finding& finding) {
      if (finding.targets.empty() || finding.targets.back() != target.name) finding.targets.push_back(target.name);
    };
    for (const Pin& pin : target.pins) {
      for (auto [entry, end] = by_place.equal_range(pin.location); entry != end; ++entry) add_target(*entry->second);
    }
    for (const Finding& conflict : wheel_conflicts(target.pins, target.python, target.platform)) {
      add_target(found.try_emplace({conflict.location, conflict.message}, conflict).first->second);
    }
  }
  std::vector<Finding> findings;
  findings.reserve(found.size());
  for (auto& [key, finding] : found) findings.push_back(std::move(finding));
  return findings;
}

/// A rule whose files reach no target would take their pins out of every review without a word.
std::vector<Problem> idle_rules(const PinFiles& files, const std::vector<Target>& targets, const Config& config) {
  std::vector<Problem> problems;
  const Location place{"the configuration"};
  for (const TargetRule& rule : config.targets) {
    if (rule.files.empty()) continue;
    if (std::ranges::none_of(targets, [&](const Target& target) { return rule_matches(rule, target); })) {
      problems.push_back({place, "no target matches " + code(rule.pattern) + ", so its files belong to none"});
    }
    for (const auto& glob : rule.files) {
      if (files_matching(files, glob).empty()) problems.push_back({place, "no file with pins matches " + code(glob)});
    }
  }
  return problems;
}

}  // namespace

RepositoryPins read_pins(const GitRepository& repository, const std::string& commit, const Config& config,
                         const Cache* cache) {
  const PinFiles files = load_pin_files(repository, commit, config, cache);
  const PythonProjects projects(files);
  CratePins crates = collect_crates(files);

  RepositoryPins result{every_pin(files, crates.pins), find_targets(files, projects, config)};
  for (Target& target : result.targets) {
    add_crates(target, crates.pins);
    add_recipe(target);
  }
  extend(crates.findings, projects.check_locks());
  result.findings = mismatches(crates.findings, result.targets);

  std::set<Problem> problems(crates.problems.begin(), crates.problems.end());
  for (const auto& [path, file] : files) problems.insert(file.problems.begin(), file.problems.end());
  for (Problem& problem : idle_rules(files, result.targets, config)) problems.insert(std::move(problem));
  for (const Problem& problem : problems) result.problems.push_back({to_string(problem.location), problem.cause});
  return result;
}

}  // namespace abibot
