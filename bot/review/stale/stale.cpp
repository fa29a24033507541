#include "bot/review/stale/stale.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/format.h>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/base/text/today.hpp"
#include "bot/review/pin_states.hpp"
#include "bot/review/sdk/stack.hpp"
#include "bot/review/settle.hpp"
#include "bot/review/stale/search.hpp"

namespace abibot {
namespace {

/// The skew that a target has as it is.
Report standing_in(const Readers& readers, const Project& project, const Environment& environment) {
  Report report;
  for (const auto& [name, library] : readers.config.libraries) {
    if (sdk_pin_of(environment.target, library) == nullptr) continue;
    report.append(check_stack(readers, stack_of(readers.sdks, library, environment, project.head), environment));
  }
  if (const Runtime& runtime = environment.runtime; runtime.state == Runtime::State::unread) {
    report.unchecked.push_back(
        {"the contents of " + code(runtime.reference), runtime.reason, {environment.target.name}});
  }
  return report;
}

/// An update that fits leaves no error for its pin, and so mends one that stands at that pin.
std::string mending_update(const std::vector<StalePin>& pins, const Finding& finding) {
  for (const StalePin& pin : pins) {
    if (finding.severity != Severity::error || !has(pin.locations, finding.location)) continue;
    if (pin.moves_alone())
      return fmt::format("Moving the {} to {} mends this.", pin.kind == PinKind::sdk ? "SDK" : to_string(pin.kind),
                         code(pin.latest_compatible));
    if (!pin.together.empty()) return "Its joint update mends this.";
  }
  return {};
}

std::vector<StaleNotice> expired_waivers(const Config& config) {
  std::vector<StaleNotice> notices;
  for (const Waiver& waiver : config.waivers) {
    if (!waiver.expired(today())) continue;
    // The operator's file is nothing that a reader of the issue can open.
    notices.push_back(
        {StaleNotice::Kind::expired_waiver, waiver.location.file == kRepositoryConfig ? waiver.location : Location(),
         fmt::format("The waiver of {} ({}) ended on {}.", code(waiver.id), waiver.reason, waiver.until)});
  }
  return notices;
}

}  // namespace

StaleReport find_stale_pins(const Sources& sources, const GitRepository& repository, const std::string& commit) {
  const RepositoryPins pins = read_pins(repository, commit, sources.config, &sources.cache);
  const Readers readers(sources);
  const Project project{{repository, commit, "head"}, {repository, commit, "head"}, pins.targets};
  const std::size_t threads = sharing_threads();

  std::vector<Environment> environments(pins.targets.size());
  std::vector<Report> parts(pins.targets.size());
  const auto set_up = [&](std::size_t i) {
    const Target& target = pins.targets[i];
    // An image in which nothing is installed has nothing to fit, and so need not be read.
    environments[i] =
        install(readers.python, target, target.pins.empty() ? Runtime() : read_runtime(readers.images, target));
    parts[i] = standing_in(readers, project, environments[i]);
  };
  parallel_for(environments.size(), set_up, threads);

  const Survey survey = survey_pins(readers, project.head, pins, environments);
  StaleReport report{commit, std::time(nullptr), std::vector<StalePin>(survey.tracks.size()), survey.notices};
  std::vector<Report> searches(survey.tracks.size());
  const auto search = [&](std::size_t i) {
    report.pins[i] = search_updates(readers, project, survey.tracks, survey.tracks[i], searches[i].unchecked);
  };
  parallel_for(searches.size(), search, threads);
  std::ranges::sort(report.pins, {}, [](const StalePin& pin) {
    return std::tuple(pin.kind == PinKind::image, pin.subject, pin.kind, pin.locations.front(), pin.current.label);
  });

  parts.push_back({.findings = pins.findings, .unchecked = pins.problems});
  parts.push_back({.unchecked = survey.unchecked});
  extend(parts, searches);
  report.standing = merge_targets(parts);
  report.standing.checked.clear();
  for (Finding& finding : report.standing.findings) {
    finding.status = Status::existing;
    if (finding.fix.empty()) finding.fix = mending_update(report.pins, finding);
  }
  apply_waivers(report.standing, sources.config.waivers, today());
  extend(report.notices, expired_waivers(sources.config));
  for (const Target& target : pins.targets) report.standing.targets.push_back(target_label(target));
  return report;
}

}  // namespace abibot
