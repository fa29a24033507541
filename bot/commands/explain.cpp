#include "bot/commands/explain.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/wheel/explain.hpp"
#include "bot/commands/known_messages.hpp"
#include "bot/compare/settle.hpp"
#include "bot/environment/local/arguments.hpp"
#include "bot/environment/package_set.hpp"
#include "bot/rules/check.hpp"
#include "bot/rules/origins.hpp"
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

/// What the text says with what the providers hold. A loader's own message leaves no load failure to guess at.
Report read_errors(std::string_view pasted, const std::vector<Package>& providers, const System& system) {
  Report report = explain_paste(pasted, providers, system);
  add_origins(report);
  const bool from_loader = !report.findings.empty();
  for (Finding& known : PastedText(pasted).known_failures()) {
    if (!from_loader || known.rule != Rule::load_failure) report.findings.push_back(std::move(known));
  }
  return report;
}

Report with_unknown_text(Report report) {
  if (!report.findings.empty()) return report;
  report.checked.clear();
  report.unchecked.insert(report.unchecked.begin(),
                          {"the text", "it holds no error of a loader or linker, nor another that abibot knows"});
  return report;
}

bool names_no_file(const Finding& error) {
  return error.symbol.empty() && error.library.empty() && error.version.empty();
}

/// The distributions that the text names, by their own names or by the folders of their binaries.
Names named_in(const PastedText& text, const PackageSet& packages) {
  Names named;
  for (const auto& name : packages.native_names()) {
    Names words = {name};
    for (const auto& path : packages.native(name)->binaries()) words.insert(path.substr(0, path.find_first_of("/.")));
    if (std::ranges::any_of(words, [&](const std::string& word) { return text.names(word); })) named.insert(name);
  }
  return named;
}

/// Where the text names no symbol or library, what the judge finds takes the place of its guess: for a load failure in
/// the packages that it names, and for any other failure in all.
void look_for_cause(Report& report, const Readers& readers, const PackageSet& packages, const PastedText& text) {
  const auto is_vague = [](const Finding& error) { return error.rule == Rule::load_failure; };
  const bool vague = report.findings.empty() ? text.says_load_failed() : std::ranges::any_of(report.findings, is_vague);
  if (!vague && std::ranges::none_of(report.findings, names_no_file)) return;
  const Names suspects = named_in(text, packages);
  Scope scope{.moved = suspects, .affected = suspects, .open_ended = true};
  if (!vague || (suspects.empty() && !report.findings.empty()))
    scope = whole_scope(readers.config, packages.environment());
  std::vector<Finding> causes = check(readers, packages.environment(), scope).findings;
  std::erase_if(causes, [&](const Finding& cause) {
    return std::ranges::count(report.findings, cause.rule, &Finding::rule) == 0 &&
           (!vague ||
            (cause.severity != Severity::error && cause.symbol.empty() && cause.rule != Rule::missing_library));
  });
  std::erase_if(report.findings, [&](const Finding& error) {
    return is_vague(error) ? !causes.empty() : std::ranges::count(causes, error.rule, &Finding::rule) > 0;
  });
  // The text shows that it does fail.
  for (Finding& cause : causes) cause.severity = Severity::error;
  extend(report.findings, causes);
}

/// Where the environment holds the file that failed, the judge's finding takes the place of the pasted one.
Report explain_in(const Readers& readers, const Environment& environment, std::string_view pasted) {
  const PackageSet packages(readers.python, environment);
  std::vector<Package> providers;
  for (const auto& name : packages.native_names()) providers.push_back(*packages.native(name));
  Report report = read_errors(pasted, providers, *environment.system);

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
  look_for_cause(report, readers, packages, PastedText(pasted));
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
  if (report.findings.empty()) return with_unknown_text(std::move(report));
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
  auto alone = with_unknown_text(read_errors(pasted, {}, {}));
  if (alone.findings.empty() && !PastedText(pasted).says_load_failed()) return alone;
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
  auto report = with_unknown_text(merge_targets(parts));
  for (const auto& target : targets) report.targets.push_back(target_label(target));
  return report;
}

}  // namespace abibot
