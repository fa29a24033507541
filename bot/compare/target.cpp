#include "bot/compare/target.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/compare/cause.hpp"
#include "bot/compare/crate_moves.hpp"
#include "bot/compare/gpu_change.hpp"
#include "bot/compare/header_change.hpp"
#include "bot/compare/pin_states.hpp"
#include "bot/compare/settle.hpp"
#include "bot/compare/steps.hpp"
#include "bot/environment/realise.hpp"
#include "bot/rules/check.hpp"
#include "bot/verify/verify.hpp"

namespace abibot {
namespace {

/// The base's environment that a head's one is compared with: the same in role or prefix, else an empty one.
Environment counterpart(const Environments& base, const Environment& head, bool is_main) {
  const auto same = is_main ? base.begin() : std::ranges::find(base, head.prefix, &Environment::prefix);
  Environment found = same != base.end() ? *same
                                         : Environment{.target = base.front().target,
                                                       .project = base.front().project,
                                                       .runtime = base.front().runtime,
                                                       .system = base.front().system,
                                                       .interpreter = head.interpreter};
  found.target.name = head.target.name;
  return found;
}

/// With no native part moved, a report is worth giving only if it differs from the base's.
bool has_news(const Report& before, const Report& after, const Environment& base, const Environment& head) {
  const auto changes = [](const Finding& finding) { return finding.status != Status::existing; };
  const auto about_library = [](const Unchecked& item) { return item.subject.kind == Subject::Kind::library; };
  const auto failed = [](const Unchecked& item) { return item.kind == Unchecked::Kind::unavailable; };
  return std::ranges::any_of(after.findings, changes) || reads_less(before, after) || !head.unchecked.empty() ||
         std::ranges::any_of(after.unchecked, failed) ||
         (drops_supplier(base.target, head.target) && std::ranges::any_of(after.unchecked, about_library));
}

/// A package that the change drops while its requirements were out of reach may have held others back.
void add_dropped_unknowns(Report& report, const Environment& base, const Environment& head, const Names& moved) {
  for (const auto& name : moved) {
    const Installed* before = base.find(name);
    const Installed* after = head.find(name);
    if (before == nullptr || !before->problem || !before->problem->out_of_reach() ||
        (after != nullptr && after->problem))
      continue;
    if (after != nullptr && before->problem->kind() != Error::Kind::unavailable) continue;
    report.unchecked.push_back(unchecked_by(*before->problem, {Subject::Kind::distribution, name},
                                            fmt::format("the wheel {} before this change", code(before->label()))));
    report.unchecked.back().targets = {head.target.name};
  }
}

Report compare_environments(const Readers& readers, const Environment& base, const Environment& head, bool is_main,
                            bool files_read_less, std::size_t threads) {
  const NativeDifference difference = native_difference(readers, base, head, is_main);
  if (difference.empty()) return {};
  const Scope& scope = difference.scope;

  Report before;
  Report after;
  Report moves;
  const auto work = [&](std::size_t part) {
    if (part == 0) after = check(readers, head, scope);
    if (part == 1) before = check(readers, base, scope);
    for (std::size_t i = 0; part == 2 && i < scope.libraries.size(); ++i) {
      const Stack old = stack_of(readers, *scope.libraries[i], base);
      const Stack stack = stack_of(readers, *scope.libraries[i], head);
      moves.append(check_header_change(readers.sdks, old, stack));
      extend(moves.pins, library_states(old, stack));
    }
  };
  parallel_for(3, work, threads);

  moves.append(check_gpu_change(readers, base, head, difference.distributions));
  const bool read_less =
      files_read_less || reads_less(before, after) || (base.runtime.known() && !head.runtime.known());
  Report report = settle(before, std::move(after), read_less);
  // A stage's new image that was not read may hide a break, even if the old one was not read either.
  const bool stage_unread =
      difference.copies_moved && std::ranges::any_of(report.unchecked, [&](const Unchecked& item) {
        return item.subject.kind == Subject::Kind::image && item.what != head.runtime.reference;
      });
  if (!difference.moves_native_parts() && !stage_unread && !has_news(before, report, base, head)) return {};
  drop_explained_items(report);
  add_dropped_unknowns(report, base, head, difference.distributions);
  for (Finding& finding : report.findings) {
    if (finding.status != Status::existing) finding.cause = cause_of(finding, base, head, difference);
  }
  report.append(moves);
  report.pins = std::move(moves.pins);
  extend(report.pins, other_states(base, head, difference));
  report.verify = verification_commands(readers, head, scope, report.findings);
  return report;
}

/// Whether a file that gave the base's target a pin can no longer be read.
bool lost_a_file(const Snapshot& base, const Snapshot& head, const Target& old) {
  return std::ranges::any_of(head.pins.problems, [&](const Unchecked& problem) {
    const auto in_file = [&](const Pin& pin) { return pin.location.file == problem.subject.name; };
    return std::ranges::count(base.pins.problems, problem.subject, &Unchecked::subject) == 0 &&
           std::ranges::any_of(old.pins, in_file);
  });
}

}  // namespace

bool needs_environments(const Config& config, const Target& base, const Target& head) {
  if (!same_recipe(base, head)) return true;
  auto moved = pins_only_in(head.pins, base.pins);
  extend(moved, pins_only_in(base.pins, head.pins));
  // A wheel may be the SDK of a crate that is built in another way.
  if (!same_cargo_use(base, head))
    std::ranges::copy_if(head.pins, std::back_inserter(moved),
                         [](const Pin& pin) { return pin.kind == PinKind::crate; });
  return std::ranges::any_of(moved, [&](const Pin& pin) {
    if (pin.library.empty()) return false;
    const Library& library = config.libraries.at(pin.library);
    return !library.wheels.empty() || !library.sonames.empty() || !library.dlopen.empty();
  });
}

TargetJudgement compare_target(const Readers& readers, const Snapshot& base, const Snapshot& head,
                               const TargetPair& pair, Layers layers, std::size_t threads) {
  const Target& target = *pair.head;
  const Target nothing{.name = target.name, .cuda = target.cuda, .python = target.python, .platform = target.platform};
  const Target& old = pair.base != nullptr ? *pair.base : nothing;
  const bool installs = needs_environments(readers.config, old, head.tried(target, readers.config));
  const auto environments = [&](const Snapshot& side, const Target& built) -> Environments {
    if (installs) return environments_of(readers, side, built, layers);
    Environment bare = bare_environment(readers, side.tried(built, readers.config));
    bare.project = side.checkout;
    return {bare};
  };

  TargetJudgement result;
  const auto realise_side = [&](std::size_t side) {
    (side == 0 ? result.base : result.head) = side == 0 ? environments(base, old) : environments(head, target);
  };
  parallel_for(2, realise_side, threads);
  const bool read_less = lost_a_file(base, head, old);
  std::vector<Report> parts;
  for (const Environment& environment : result.head) {
    const bool is_main = parts.empty();
    parts.push_back(compare_environments(readers, counterpart(result.base, environment, is_main), environment, is_main,
                                         read_less, threads));
  }
  auto steps = changed_steps(readers.config, result.base.front().target, result.head.front().target);
  for (const CopiedBinaries& copied : result.head.front().copied) {
    if (copied.is_known())
      std::erase_if(steps, [subject = unchecked_step(copied.copy.location, copied.copy.source, {}).subject](
                               const Unchecked& item) { return item.subject == subject; });
  }
  for (Unchecked& item : steps) item.targets = {target.name};
  parts.push_back({.unchecked = std::move(steps), .pins = source_states(old, target)});
  result.report = merge_targets(parts);
  // A pin that is missing because its file is malformed has not moved.
  if (read_less) std::erase_if(result.report.pins, [](const PinState& pin) { return pin.after.empty(); });
  return result;
}

std::vector<InstalledVersion> installs_of(const Environment& environment) {
  const bool is_main = environment.prefix == environment.target.recipe.prefix;
  std::vector<InstalledVersion> installs;
  for (const auto& [key, distribution] : environment.distributions) {
    // A given file or folder is no distribution.
    if (distribution.origin == Installed::Origin::given && distribution.version.empty()) continue;
    installs.push_back({environment.target.name, distribution.name, distribution.version,
                        is_main                      ? ""
                        : environment.prefix.empty() ? "/usr"
                                                     : environment.prefix});
  }
  return installs;
}

}  // namespace abibot
