#include "bot/commands/explain.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/wheel/explain.hpp"
#include "bot/compare/settle.hpp"
#include "bot/environment/local/arguments.hpp"
#include "bot/environment/package_set.hpp"
#include "bot/rules/check.hpp"
#include "bot/solve/mend.hpp"

namespace abibot {
namespace {

/// The distributions that hold a file which the pasted errors name.
Names holders_of(const Report& pasted, const PackageSet& packages) {
  Names holders;
  for (const auto& name : packages.native_names()) {
    for (const auto& path : packages.native(name)->binaries()) {
      const auto names_it = [&](const Finding& error) { return ("/" + error.object).ends_with("/" + path); };
      if (std::ranges::any_of(pasted.findings, names_it)) holders.insert(name);
    }
  }
  return holders;
}

/// Where the environment holds the file that failed, the judge's finding takes the place of the pasted one.
Report explain_in(const Readers& readers, const Environment& environment, std::string_view pasted) {
  const PackageSet packages(readers.python, environment);
  std::vector<Package> providers;
  for (const auto& name : packages.native_names()) providers.push_back(*packages.native(name));
  Report report = explain_paste(pasted, providers, *environment.system);

  const Names holders = holders_of(report, packages);
  const Report judged =
      check(readers, environment, {.moved = holders, .affected = holders, .open_ended = true, .loading_only = true});
  for (Finding& error : report.findings) {
    const auto same = std::ranges::find_if(judged.findings, [&](const Finding& each) {
      return each.rule == error.rule && each.symbol == error.symbol && each.version == error.version &&
             (!error.symbol.empty() || each.library == error.library);
    });
    if (same != judged.findings.end()) error = *same;
  }
  std::ranges::copy_if(judged.unchecked, std::back_inserter(report.unchecked),
                       [](const Unchecked& item) { return item.subject.kind == Subject::Kind::distribution; });
  if (environment.runtime.hidden()) report.unchecked.push_back(*environment.runtime.gap);
  return report;
}

}  // namespace

Report explain_with(const Sources& sources, std::string_view pasted, const std::vector<std::string>& providers) {
  const Readers readers(sources);
  const GivenEnvironment given = open_arguments(readers, {}, providers);
  Report report = given.report;
  report.append(explain_in(readers, given.environment, pasted));
  const auto is_installed = [&](const Finding& error) {
    const Installed* subject = given.environment.find(error.subject);
    return subject != nullptr && !subject->version.empty() && !error.object.empty();
  };
  if (given.complete && std::ranges::all_of(report.findings, is_installed))
    mend_environment(readers, given.environment, report);
  return report;
}

Report explain_in_repository(const Sources& sources, const GitRepository& repository, const std::string& commit,
                             const std::string& pasted) {
  auto alone = explain_paste(pasted, {});
  if (alone.findings.empty()) return alone;
  const Snapshot snapshot = take_snapshot(sources, repository, commit);
  const auto& targets = snapshot.pins.targets;
  if (targets.empty()) return alone;

  const Readers readers(sources);
  std::vector<Report> parts(targets.size());
  parallel_for(parts.size(), [&](std::size_t i) {
    Report& part = parts[i] = explain_in(readers, environments_of(readers, snapshot, targets[i]).front(), pasted);
    for (auto& finding : part.findings) finding.targets = {targets[i].name};
    for (auto& item : part.unchecked) item.targets = {targets[i].name};
  });
  auto report = merge_targets(parts);
  for (const auto& target : targets) report.targets.push_back(target_label(target));
  return report;
}

}  // namespace abibot
