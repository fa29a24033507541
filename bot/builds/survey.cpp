#include "bot/builds/survey.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/crates.hpp"
#include "bot/builds/locks.hpp"
#include "bot/builds/mismatch.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/builds/target_crates.hpp"
#include "bot/builds/targets.hpp"

namespace abibot {
namespace {

/// The pins of every file, and those that only a target's arguments give.
std::vector<Pin> every_pin(ParsedFiles& files, std::vector<Pin> pins, const std::vector<Target>& targets,
                           std::vector<Problem>& problems) {
  std::vector<Pin> interpreted;
  for (const auto& [name, file] : files.named()) {
    const std::string& path = name;
    if (file.role == FileRole::dockerfile) extend(interpreted, pins_in_dockerfile(path, files));
    // This reads the files that it includes, whether or not a target has it.
    if (file.role == FileRole::requirements && !file.options.empty())
      extend(problems, recipe_of(FileInstall{{path}}, files).problems);
    if (file.role != FileRole::shell_script) continue;
    FilePins script;
    attempt(script, {path}, [&] { extend(interpreted, pins_in_script(path, files)); });
    extend(problems, script.problems);
  }
  for (const FilePins* file : files.all()) {
    FilePins copy = *file;
    for_each_pin(copy, [&](Pin& pin) {
      if (pin.kind == PinKind::crate || (pin.path.empty() && !pin.name.empty())) pins.push_back(std::move(pin));
    });
  }
  for (const Target& target : targets) {
    extend(interpreted, target.pins);
    if (target.image) interpreted.push_back(*target.image);
  }
  std::set<Location> written;
  for (const Pin& pin : pins) written.insert(pin.location);
  std::ranges::copy_if(interpreted, std::back_inserter(pins),
                       [&](const Pin& pin) { return !written.contains(pin.location); });
  const auto place = [](const Pin& pin) { return std::tie(pin.location, pin.name, pin.text); };
  std::ranges::stable_sort(pins, {}, place);
  pins.erase(std::ranges::unique(pins, {}, place).begin(), pins.end());
  return pins;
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
    for (const Finding& conflict : wheel_conflicts(target.pins, python_of(target), target.platform)) {
      add_target(found.try_emplace({conflict.location, conflict.message}, conflict).first->second);
    }
  }
  std::vector<Finding> findings;
  findings.reserve(found.size());
  for (auto& [key, finding] : found) findings.push_back(std::move(finding));
  return findings;
}

std::string read_served_file(const TaskInput& input, std::size_t index) {
  const Reader reader = input.data({.offset = index});
  std::string bytes;
  std::array<char, 65536> buffer{};
  while (const std::size_t size = reader(buffer)) bytes.append(buffer.data(), size);
  auto file = decode<ServedFile>(bytes);
  if (file.failure) throw Error(file.bytes, *file.failure);
  return std::move(file.bytes);
}

}  // namespace

CommitSurvey survey_commit(const Files& files, const Config& config, const std::optional<KnownBuilds>& known) {
  CommitSurvey survey{.builds = known ? *known : KnownBuilds{stated_builds(files), files.consulted()}};
  ParsedFiles parsed(files, config);
  CratePins crates = collect_crates(parsed.named());
  std::vector<Problem> problems = crates.problems;
  extend(problems, survey.builds.stated.problems);
  survey.plans = plan_targets(parsed, survey.builds.stated.builds, problems);
  RepositoryPins& result = survey.pins;
  std::set<std::string> used;
  for (const TargetPlan& plan : survey.plans.targets) {
    Interpretation made = make_target(plan, parsed, {survey.plans.builds});
    const bool ignored = is_ignored_target(made.target, config);
    (ignored ? result.ignored : result.targets).push_back(std::move(made.target));
    if (ignored) continue;
    extend(problems, made.problems);
    used.insert(made.installed_files.begin(), made.installed_files.end());
    used.insert(plan.stated.build.file);
  }
  tie_crates_to_targets(result, crates, parsed);
  result.linking_crates = linking_crates(crates, config);
  extend(crates.findings, check_python_locks(parsed));
  result.findings = mismatches(crates.findings, result.targets);
  result.pins = every_pin(parsed, crates.pins, result.targets, problems);

  for (const FilePins* file : parsed.all()) extend(problems, file->problems);
  const auto is_left_out = [&](const auto& item) {
    return is_ignored(item.location.file, config) && !used.contains(item.location.file);
  };
  std::erase_if(result.pins, is_left_out);
  std::erase_if(result.findings,
                [&](const Finding& finding) { return finding.targets.empty() && is_left_out(finding); });
  for (const Problem& problem : std::set(problems.begin(), problems.end())) {
    // The files of tests are often malformed on purpose.
    if (is_left_out(problem) || (is_auxiliary(problem.location.file) && !used.contains(problem.location.file)))
      continue;
    result.problems.push_back(
        {to_string(problem.location), problem.cause, {}, problem.kind, {Subject::Kind::file, problem.location.file}});
  }
  survey.consulted = files.consulted();
  ConsultedFiles earlier = survey.builds.consulted;
  survey.consulted.read.merge(earlier.read);
  survey.consulted.probed.merge(earlier.probed);
  survey.consulted.listed.merge(earlier.listed);
  return survey;
}

std::string answer_survey_task(const TaskInput& input) {
  auto request = decode<SurveyRequest>(input.request);
  const Files files(std::move(request.listing), [&](std::size_t index) { return read_served_file(input, index); });
  if (!request.image) return encode(survey_commit(files, request.config, request.builds));
  ParsedFiles parsed(files, request.config);
  return encode(
      make_target(request.plans.targets.at(0), parsed, {request.plans.builds, &*request.image, request.reference})
          .target);
}

}  // namespace abibot
