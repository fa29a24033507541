#include "bot/commands/stale.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/format.h>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/base/text/today.hpp"
#include "bot/compare/compare.hpp"
#include "bot/compare/linked_crates.hpp"
#include "bot/compare/settle.hpp"
#include "bot/solve/updates/newest.hpp"

namespace abibot {
namespace {

/// An update that fits leaves no error for its pin, and so mends one that stands at that pin.
std::string mending_update(const std::vector<StalePin>& pins, const Finding& finding) {
  // Where no index has a wheel, its newer releases are known only from tags.
  if (finding.rule == Rule::unresolvable) return {};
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
  const Snapshot snapshot = take_snapshot(sources, repository, commit);
  if (const auto extended = with_linked_crates(sources, {&snapshot}))
    return find_stale_pins(*extended, repository, commit);
  const Readers readers(sources);
  const Judgement standing = check_snapshot(readers, snapshot);
  std::vector<const Environment*> environments;
  environments.reserve(standing.environments.size());
  for (const auto& [name, all] : standing.environments) environments.push_back(&all.front());

  const Survey survey = survey_pins(readers, snapshot.checkout, snapshot.pins, environments);
  StaleReport report{commit, std::time(nullptr), std::vector<StalePin>(survey.tracks.size()), survey.notices};
  std::vector<Report> searches(survey.tracks.size());
  const auto search = [&](std::size_t i) {
    report.pins[i] = newest_update(readers, snapshot, survey.tracks, survey.tracks[i], searches[i].unchecked);
  };
  parallel_for(searches.size(), search, sharing_threads());
  std::ranges::sort(report.pins, {}, [](const StalePin& pin) {
    return std::tuple(pin.kind == PinKind::image, pin.subject, pin.kind, pin.locations.front(), pin.current.label);
  });

  std::vector<Report> parts = {{standing.report.findings, standing.report.unchecked}, {.unchecked = survey.unchecked}};
  extend(parts, searches);
  report.standing = merge_targets(parts);
  report.standing.targets = standing.report.targets;
  for (Finding& finding : report.standing.findings) {
    finding.status = Status::existing;
    if (auto update = mending_update(report.pins, finding); !update.empty()) finding.fix = std::move(update);
  }
  apply_waivers(report.standing, sources.config.waivers, today());
  extend(report.notices, expired_waivers(sources.config));
  return report;
}

}  // namespace abibot
