#include "bot/compare/difference.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "analyzers/base/system/fetch_queue.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/compare/crate_moves.hpp"
#include "bot/compare/pairs.hpp"
#include "bot/compare/reach.hpp"
#include "bot/compare/steps.hpp"
#include "bot/environment/package_set.hpp"
#include "bot/environment/stack.hpp"

namespace abibot {
namespace {

bool same_files(const Installed& a, const Installed& b) {
  const auto identity = [](const Installed& each) {
    return std::tuple(each.label(),
                      each.file      ? each.file->address
                      : each.package ? each.package->key
                                     : "",
                      each.problem ? std::optional(each.problem->kind()) : std::nullopt,
                      each.file || !each.is_pinned() ? "" : each.pin->url);
  };
  return identity(a) == identity(b);
}

std::set<std::string_view> clauses_of(const Installed& distribution) {
  const auto clauses = split(distribution.specifier, ',');
  return {clauses.begin(), clauses.end()};
}

/// A tag that is pinned to its own digest names the same image.
bool same_image(const Runtime& a, const Runtime& b) {
  return a.reference == b.reference || (a.image && b.image && a.image->digest == b.image->digest);
}

bool distribution_differs(const Installed* before, const Installed* after, bool image_hidden) {
  if (before == nullptr || after == nullptr) return true;
  // The image may hold any version, which other bounds may replace.
  return !same_files(*before, *after) || (image_hidden && clauses_of(*before) != clauses_of(*after));
}

/// Whether a distribution that differs is native on either side; nothing if that is unknown.
std::optional<bool> is_native_on_a_side(const PythonSource& python, const Installed* before, const Installed* after) {
  // What the recipe compiles is compared as a step.
  const auto ask = [&](const Installed* each) {
    const bool compiled = each != nullptr && each->origin == Installed::Origin::built && !each->problem;
    return each == nullptr || compiled ? std::optional(false) : is_native(python, *each);
  };
  const auto now = ask(after);
  if (now == true) return true;
  const auto earlier = ask(before);
  if (earlier == true) return true;
  // A package that is gone may have held others back, which shows unless its own metadata was out of reach.
  const bool hid_requirements = before != nullptr && before->problem && before->problem->out_of_reach();
  return !now || hid_requirements ? std::nullopt : std::optional(false);
}

/// Fills in the distributions that differ. True if one of them is known to be native.
bool compare_distributions(const PythonSource& python, const Environment& base, const Environment& head,
                           NativeDifference& difference) {
  Names differing;
  for (const Environment* side : {&base, &head}) {
    for (const auto& [name, distribution] : side->distributions) {
      if (distribution_differs(base.find(name), head.find(name), head.runtime.hidden())) differing.insert(name);
    }
  }
  const std::vector<std::string> names(differing.begin(), differing.end());
  std::vector<std::optional<bool>> native(names.size());
  const auto ask = [&](std::size_t i) {
    native[i] = is_native_on_a_side(python, base.find(names[i]), head.find(names[i]));
  };
  parallel_fetch(names.size(), ask);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (native[i] != false) difference.distributions.insert(names[i]);
  }
  difference.scope.moved = std::move(differing);
  return has(native, true);
}

void add_users(const PackageSet& before, const PackageSet& after, NativeDifference& difference) {
  Scope& scope = difference.scope;
  for (const auto& name : difference.distributions) {
    Names libraries;
    for (const PackageSet* packages : {&before, &after}) {
      if (const Package* package = packages->native(name)) libraries.merge(libraries_of(*package));
    }
    scope.open_ended = scope.open_ended || !libraries.empty() || after.problems().contains(name);
    scope.affected.merge(after.users_of(name, libraries));
  }
}

/// The libraries whose SDK or crates move, or whose wheel does, by whatever cause.
void add_libraries(const Readers& readers, const Environment& base, const Environment& head,
                   const std::vector<Pin>& moved_pins, NativeDifference& difference) {
  for (const auto& [name, library] : readers.config.libraries) {
    const bool sdk_moves = std::ranges::any_of(moved_pins, [wanted = &library](const Pin& pin) {
      return pin.kind == PinKind::sdk && pin.library == wanted->name;
    });
    const bool wheel_moves = std::ranges::any_of(
        library.wheels, [&](const std::string& wheel) { return difference.distributions.contains(wheel); });
    const bool has_sdk = sdk_pin_of(head.target, library) != nullptr;
    const bool package_moves = (wheel_moves && !has_sdk && has_crates_of(head.target, library)) ||
                               moves_packaged_sdk(readers, library, base, head);
    const bool on_other_machine = base.target.platform != head.target.platform && has_sdk;
    const CrateMove crates = crate_move(library, base.target, head.target, moved_pins);
    const bool moves = sdk_moves || wheel_moves || package_moves || on_other_machine || crates == CrateMove::moved;
    if (sdk_moves || package_moves) difference.scope.moved_sdks.insert(name);
    if (moves || crates == CrateMove::routine) difference.scope.libraries.push_back(&library);
    difference.libraries_moved = difference.libraries_moved || moves;
  }
}

Names copied_keys(const Environment& environment) {
  Names keys;
  for (const CopiedBinaries& copied : environment.copied) {
    if (copied.files && !copied.files->files.empty()) keys.insert(copied.files->key);
  }
  return keys;
}

auto step_outcomes(const Environment& environment) {
  std::set<std::tuple<std::string, std::string, std::string>> outcomes;
  for (const auto& failure : environment.failures) outcomes.emplace(failure.subject, failure.asked, failure.detail);
  for (const auto& build : environment.outdated_builds) outcomes.emplace(build.built, build.provider.label(), "");
  return outcomes;
}

}  // namespace

NativeDifference native_difference(const Readers& readers, const Environment& base, const Environment& head,
                                   bool is_main) {
  NativeDifference difference;
  Scope& scope = difference.scope;
  auto moved_pins = pins_only_in(head.target.pins, base.target.pins);
  extend(moved_pins, pins_only_in(base.target.pins, head.target.pins));
  for (const Pin& pin : moved_pins) {
    if (pin.kind != PinKind::sdk) scope.pinned.insert(pin.name);
  }

  const bool certain = compare_distributions(readers.python, base, head, difference);
  if (is_main) add_libraries(readers, base, head, moved_pins, difference);
  difference.image_moved = !same_image(base.runtime, head.runtime);
  const auto platform = [](const Environment& each) {
    return std::tie(each.target.cuda, each.interpreter.python, each.interpreter.platform);
  };
  const auto may_be_native = [&](const auto& entry) { return is_native(readers.python, entry.second).value_or(true); };
  difference.platform_moved =
      platform(base) != platform(head) && std::ranges::any_of(head.distributions, may_be_native);
  difference.surroundings_moved = changes_surroundings(base.target, head.target) ||
                                  base.target.recipe.variables != head.target.recipe.variables ||
                                  copied_keys(base) != copied_keys(head);
  difference.copies_moved = is_main && !same_copies(base.target, head.target);
  difference.steps_fare_otherwise = step_outcomes(base) != step_outcomes(head) || !head.unchecked.empty();

  const bool everything = difference.image_moved || difference.platform_moved || difference.surroundings_moved;
  scope.image = is_main && (everything || certain || difference.libraries_moved);
  scope.copies = is_main && (everything || difference.copies_moved || base.target.python != head.target.python);
  scope.affected = difference.distributions;
  if (!everything && !certain) return difference;
  const PackageSet before(readers.python, base);
  const PackageSet after(readers.python, head);
  if (everything) {
    for (const Environment* side : {&base, &head}) {
      for (const auto& [name, distribution] : side->distributions) scope.moved.insert(name);
    }
    scope.affected = scope.moved;
    scope.open_ended = scope.whole = true;
  } else {
    add_users(before, after, difference);
    add_python_users(readers.config, before, after, difference);
  }
  add_lost_libraries(before, after, scope);
  return difference;
}

}  // namespace abibot
