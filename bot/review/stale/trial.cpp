#include "bot/review/stale/trial.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/python/fit.hpp"
#include "bot/review/sdk/prose.hpp"
#include "bot/review/sdk/stack.hpp"
#include "bot/review/what_if.hpp"

namespace abibot {
namespace {

Trial blocked_by(std::string reason, std::vector<PinKind> parties = {}) {
  return {Trial::Result::blocked, std::move(reason), std::move(parties)};
}

/// What follows the first of `count` items.
std::string and_more(std::size_t count) {
  return count > 1 ? fmt::format(" (and {} more)", count - 1) : "";
}

Trial unless_unchecked(const Report& report) {
  if (report.unchecked.empty()) return {};
  return {Trial::Result::unknown, report.unchecked.front().what + ": " + report.unchecked.front().reason};
}

/// A header that cannot be read leaves a gap in the verdict on the others. Whatever else is unchecked leaves no
/// verdict.
Trial allowing_for_headers(Report report, const HeaderChanges& compared, bool others_were_read) {
  std::vector<std::string> gaps;
  for (const Unchecked& header : others_were_read ? compared.unchecked : std::vector<Unchecked>()) {
    if (header.what.empty()) continue;
    if (!has(compared.parsed_anyway, header.what)) add_once(gaps, code(base_name(header.what)));
    std::erase_if(report.unchecked, [&](const Unchecked& item) { return item.what.starts_with(header.what); });
  }
  Trial trial = unless_unchecked(report);
  trial.gaps = std::move(gaps);
  return trial;
}

Target after_plan(Target target, const PinMoves& plan, const Config& config) {
  for (const auto& [track, release] : plan) {
    if (release == &track->current) continue;
    const PinKind kind = track->pin.kind;
    if (kind == PinKind::image) {
      target.image->text = release->label;
      continue;
    }
    // A what-if on a library would move its SDK, crate and wheel at once.
    Target part;
    std::ranges::copy_if(target.pins, std::back_inserter(part.pins), [&](const Pin& pin) { return pin.kind == kind; });
    apply_what_if(part, {track->pin.name, release->label}, config);
    auto moved = part.pins.begin();
    for (Pin& pin : target.pins) {
      if (pin.kind == kind) pin = *moved++;
    }
  }
  return target;
}

bool is_older(const Sdk& a, const Sdk& b) {
  const auto version = [](const Sdk& sdk) { return version_of_tag(*sdk.library, sdk.checkout.ref); };
  const auto time = [](const Sdk& sdk) { return sdk.checkout.repository.commit_time(sdk.checkout.commit); };
  return version(a) && version(b) ? version(a) < version(b) : time(a) < time(b);
}

/// What keeps the SDK and the wheel apart; empty if the newer only adds what no code is known to use.
std::string skew_between(const SdkFacts& facts, const Stack& stack, const std::vector<Finding>& findings) {
  const Sdk& built = *stack.sdk;
  const Sdk& run = *stack.wheel->sdk;
  const bool used = findings.front().severity == Severity::error;
  std::vector<const Change*> breaks;
  for (const Change& change : (is_older(built, run) ? facts.changes(built, run) : facts.changes(run, built)).changes) {
    const bool matters = !used || std::ranges::count(findings, change.entity, &Finding::entity) > 0;
    if (change.impact == Impact::binary && matters) breaks.push_back(&change);
  }
  if (!used && breaks.empty()) return {};
  return fmt::format("the SDK {} and the wheel {} differ in ABI{}: {}{}", built.label(), stack.wheel->version,
                     used ? " where built code uses it" : ", though no code that was read uses it",
                     breaks.empty() ? "only one has " + code(findings.front().entity) : change_title(*breaks.front()),
                     and_more(used ? findings.size() : breaks.size()));
}

/// With no crate or wheel to fit, all that is known of the code that uses an SDK is that it suits the current one.
Trial try_lone_sdk(const SdkFacts& facts, const Sdk& current, const Sdk& next) {
  if (current.checkout.commit == next.checkout.commit) return {};
  const HeaderChanges& changes = facts.changes(current, next);
  const auto first = std::ranges::find(changes.changes, Impact::binary, &Change::impact);
  if (first == changes.changes.end()) {
    const bool read = !changes.changes.empty() || changes.parsed_anyway.size() == changes.unchecked.size();
    return allowing_for_headers({.unchecked = changes.unchecked}, changes, read);
  }
  return blocked_by(fmt::format("it breaks the ABI of {}, so all that uses it must be built again: {}{}",
                                current.label(), change_title(*first),
                                and_more(std::ranges::count(changes.changes, Impact::binary, &Change::impact))));
}

Trial try_stack(const Readers& readers, const Project& project, const Environment& before, const Environment& after,
                const PinMoves& plan) {
  const Library& library = *plan.begin()->first->library;
  const auto moves = [&](PinKind kind) {
    return std::ranges::any_of(plan, [&](const auto& step) { return step.first->pin.kind == kind; });
  };
  const Stack stack = stack_of(readers.sdks, library, after, project.head);
  const Stack current = stack_of(readers.sdks, library, before, project.head);
  if (stack.unchecked.empty() && current.sdk && stack.crates.empty() && !stack.wheel) {
    return try_lone_sdk(readers.sdks, *current.sdk, *stack.sdk);
  }
  const Report report = check_stack(readers, stack, after);
  std::vector<Finding> skew;
  for (const Finding& finding : report.findings) {
    const bool of_crate = has(library.crates, finding.entity);
    if (!of_crate) skew.push_back(finding);
    if (of_crate && finding.severity == Severity::error && (moves(PinKind::sdk) || moves(PinKind::crate))) {
      return blocked_by(fmt::format("{} against the SDK {}{}", finding.headline, stack.sdk->label(),
                                    finding.details.empty() ? "" : ": " + finding.details.front()),
                        {PinKind::sdk, PinKind::crate});
    }
  }
  if (!skew.empty() && !moves(PinKind::sdk) && !moves(PinKind::wheel)) {
    // A crate is to blame only for the part of a standing skew that it newly uses.
    const Report standing = check_stack(readers, current, before);
    std::erase_if(skew, [&](const Finding& finding) {
      return finding.severity != Severity::error ||
             std::ranges::count(standing.findings, finding.entity, &Finding::entity) > 0;
    });
  }
  const std::string reason = skew.empty() ? "" : skew_between(readers.sdks, stack, skew);
  if (!reason.empty()) return blocked_by(reason, {PinKind::sdk, PinKind::wheel});
  if (stack.sdk && stack.wheel && stack.wheel->sdk) {
    const HeaderChanges& compared = readers.sdks.changes(*stack.sdk, *stack.wheel->sdk);
    return allowing_for_headers(report, compared, !stack.crates.empty() || !compared.changes.empty());
  }
  Trial trial = unless_unchecked(report);
  if (moves(PinKind::sdk) && !library.wheels.empty() && after.runtime.state == Runtime::State::unread) {
    trial.gaps.push_back(fmt::format("any {} in the image, which was not read", code(library.wheels.front())));
  }
  return trial;
}

/// A package that the installer is free to move needs no edit.
std::vector<PinUpdate> pinned_companions(const Target& target, const std::vector<Move>& moves) {
  std::vector<PinUpdate> updates;
  for (const Move& move : moves) {
    PinUpdate update{PinKind::wheel, move.name, {}, move.from, move.to};
    const auto version = parse_python_version(move.to);
    for (const Pin& pin : target.pins) {
      if (pin.kind != PinKind::wheel || pin.name != move.name || pin.role == PinRole::lock) continue;
      if (!version || !pin.url.empty() || !parse_specifier(pin.text).allows(*version))
        add_once(update.locations, pin.location);
    }
    if (!update.locations.empty()) updates.push_back(std::move(update));
  }
  return updates;
}

Trial try_wheel(const PythonSource& python, const Environment& user, const Track& track, const Candidate& candidate) {
  const auto own = std::ranges::find(user.target.pins, track.pin.location, &Pin::location);
  const std::string& name = own != user.target.pins.end() ? own->name : track.pin.name;
  const ReleaseList list = releases_of(python, user, name);
  if (list.releases.empty()) {
    // The tags that stand in for releases bring headers, which are evidence only beside an SDK.
    if (track.library != nullptr && sdk_pin_of(user.target, *track.library) != nullptr)
      return {.gaps = {"the wheel's own files"}};
    return {Trial::Result::unknown, "no index answered for " + code(name)};
  }
  const auto release =
      std::ranges::find_if(list.releases, [&](const Release& each) { return each.version == candidate.version; });
  if (release == list.releases.end()) {
    return blocked_by(fmt::format("{} has no file for this target", code(name + " " + candidate.label)));
  }
  const Fit fit = fit_of(python, user, name, *release);
  if (!fit.fits) return {Trial::Result::unknown, fit.reason};
  return *fit.fits ? Trial{.companions = pinned_companions(user.target, fit.companions)} : blocked_by(fit.reason);
}

Trial try_image(const Readers& readers, const Project& project, const Target& before, const Target& after) {
  if (after.pins.empty()) return {};
  if (const Runtime runtime = read_runtime(readers.images, after); !runtime.known()) {
    return {Trial::Result::unknown, code(runtime.reference) + ": " + runtime.reason};
  }
  const Report report =
      review_target(readers, project, {.base = before, .head = after, .image_moved = true}, Layers::download);
  const auto error = std::ranges::find_if(
      report.findings, [](const Finding& finding) { return counts(finding) && finding.severity == Severity::error; });
  if (error == report.findings.end()) return unless_unchecked(report);
  return blocked_by(error->headline + (error->entity.empty() ? "" : " (" + code(error->entity) + ")"));
}

}  // namespace

Trial try_plan(const Readers& readers, const Project& project, const Environment& user, const PinMoves& plan) {
  const Track& first = *plan.begin()->first;
  const Target target = after_plan(user.target, plan, readers.config);
  const auto wheel = std::ranges::find_if(plan, [](const auto& step) {
    return step.first->pin.kind == PinKind::wheel && step.second != &step.first->current;
  });
  try {
    if (first.pin.kind == PinKind::image)
      return target == user.target ? Trial() : try_image(readers, project, user.target, target);
    Trial trial;
    if (first.library != nullptr && sdk_pin_of(target, *first.library) != nullptr) {
      Environment after = wheel != plan.end() ? install(readers.python, target, user.runtime) : user;
      after.target = target;
      trial = try_stack(readers, project, user, after, plan);
    }
    if (wheel == plan.end() || trial.result == Trial::Result::blocked) return trial;
    Trial of_wheel = try_wheel(readers.python, user, *wheel->first, *wheel->second);
    extend(of_wheel.gaps, trial.gaps);
    return of_wheel.result == Trial::Result::blocked || trial.result == Trial::Result::fits ? of_wheel : trial;
  } catch (const Error& error) {
    return {Trial::Result::unknown, error.what()};
  }
}

}  // namespace abibot
