#include "bot/compare/files.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/safety/safety_net.hpp"
#include "bot/compare/header_change.hpp"
#include "bot/compare/settle.hpp"

namespace abibot {
namespace {

/// A line that the installer refuses is an error already, and need not be unchecked too.
void drop_refused_lines(Report& report, const Report& of_targets) {
  for (const Finding& finding : of_targets.findings) {
    if (finding.rule != Rule::unresolvable || finding.status != Status::added) continue;
    std::erase_if(report.unchecked, [&](const Unchecked& item) { return item.what == to_string(finding.location); });
  }
}

std::vector<Pin> built_pins_outside_targets(const Snapshot& snapshot, const Names& covered) {
  auto pins = snapshot.pins.outside_targets();
  std::erase_if(pins, [&](const Pin& pin) {
    return (pin.kind != PinKind::sdk && pin.kind != PinKind::crate) || pin.library.empty() ||
           pin.role == PinRole::lock || covered.contains(pin.library);
  });
  return pins;
}

}  // namespace

Report compare_files(const Config& config, const Snapshot& base, const Snapshot& head, const Report& of_targets) {
  Names moved;
  for (const PinState& pin : of_targets.pins) moved.insert(pin.subject);
  const Report before{.findings = base.pins.findings, .unchecked = base.pins.problems};
  const Report after{.findings = head.pins.findings, .unchecked = head.pins.problems};
  auto report = settle(before, after, reads_less(before, after));
  std::erase_if(report.findings, [&](const Finding& finding) {
    return !moved.contains(finding.subject) &&
           (finding.status == Status::existing || !config.libraries.contains(finding.subject));
  });

  // A file that was malformed before concerns only a change that touches it, or that moves pins which it may hide.
  const GitRepository& repository = head.checkout.repository;
  const auto changed = repository.changed_paths(base.checkout.commit, head.checkout.commit);
  std::erase_if(report.unchecked, [&](const Unchecked& item) {
    const bool is_new = std::ranges::count(before.unchecked, item.subject, &Unchecked::subject) == 0;
    return of_targets.empty() && !is_new && !std::ranges::binary_search(changed, item.subject.name);
  });
  drop_refused_lines(report, of_targets);
  if (std::ranges::any_of(changed, [](const std::string& path) { return may_hold_native_line(path); })) {
    extend(report.unchecked,
           unaccounted_changes(repository, base.checkout.commit, head.checkout.commit, base.pins, head.pins, config));
  }
  return report;
}

Report standing_of_files(const Snapshot& snapshot, const Report& of_targets) {
  Report report{.findings = snapshot.pins.findings, .unchecked = snapshot.pins.problems};
  drop_refused_lines(report, of_targets);
  return report;
}

Report compare_outside_targets(const Readers& readers, const Snapshot& base, const Snapshot& head,
                               const std::vector<TargetPair>& pairs) {
  Names covered;
  for (const auto& [old, target] : pairs) {
    for (const Pin& pin : old != nullptr ? pins_only_in(target->pins, old->pins) : target->pins)
      covered.insert(pin.library);
  }
  const auto before = built_pins_outside_targets(base, covered);
  const auto after = built_pins_outside_targets(head, covered);
  const auto dropped = pins_only_in(before, after);

  Report report;
  for (const Pin& pin : pins_only_in(after, before)) {
    // A ref that is only added or removed leaves nothing to compare.
    const auto old = std::ranges::find(dropped, pin.name, &Pin::name);
    if (old == dropped.end()) continue;
    const auto stack = [&](const Pin& ref, const Snapshot& side) {
      return stack_of(readers, readers.config.libraries.at(pin.library),
                      {.target = {.pins = {ref}}, .project = side.checkout});
    };
    const bool has_crate = std::ranges::any_of(
        head.pins.pins, [&](const Pin& other) { return other.kind == PinKind::crate && other.library == pin.library; });
    if (has_crate) {
      const auto what = pin.kind == PinKind::crate ? "the crate " + code(pin.name) : "the crates of " + pin.library;
      report.append({.unchecked = {{.what = what,
                                    .reason = "no target pins the " + pin.library + " SDK that it is built against",
                                    .subject = {Subject::Kind::crate, pin.library}}}});
    }
    if (pin.kind == PinKind::crate) continue;
    const Stack moved = stack(pin, head);
    report.append({.unchecked = moved.unchecked});
    report.append(check_header_change(readers.sdks, stack(*old, base), moved));
  }
  return report;
}

}  // namespace abibot
