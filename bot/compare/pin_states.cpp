#include "bot/compare/pin_states.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/version/tag.hpp"

namespace abibot {
namespace {

std::string sdk_state(const Stack& stack) {
  if (stack.sdk_pin) return short_ref(stack.sdk_pin->text);
  // A wheel that the target runs has a row of its own.
  return stack.sdk && !(stack.wheel && stack.wheel->installed.pin == stack.package_pin) ? stack.sdk->label : "";
}

std::string crate_state(const Stack& stack) {
  std::vector<std::string> labels;
  for (const auto& built : stack.crates) add_once(labels, built.crate.label);
  for (const auto& text : stack.unfetched_crates) add_once(labels, text);
  return join(labels, ", ");
}

std::string installed_state(const Installed* installed) {
  if (installed == nullptr) return {};
  if (!installed->version.empty()) return installed->version;
  if (installed->specifier.empty()) return "any";
  return installed->specifier.starts_with("==") ? installed->specifier.substr(2) : installed->specifier;
}

/// A range that only one side resolves has not moved by that, and the wheel for another CUDA major has.
std::string wheel_state(const Stack& stack, const Stack& other) {
  if (!stack.wheel) return {};
  const Installed& installed = stack.wheel->installed;
  std::string version = stack.wheel->version;
  if (version.empty() && other.wheel && other.wheel->installed.label() == installed.label())
    version = other.wheel->version;
  if (version.empty()) version = installed_state(&installed);
  return other.wheel && other.wheel->installed.name != installed.name ? version + " (" + installed.name + ")" : version;
}

/// Without an SDK, each crate that moves has a row under its own name.
std::vector<PinState> lone_crate_states(const Stack& before, const Stack& after) {
  std::map<std::string, std::array<std::vector<std::string>, 2>> versions;
  for (const Stack* side : {&before, &after}) {
    for (const Pin& pin : side->crate_pins)
      add_once(versions[pin.name][side == &after ? 1 : 0], pin.revision.empty() ? pin.text : short_ref(pin.revision));
  }
  std::vector<PinState> states;
  for (const auto& [name, sides] : versions) {
    if (sides[0] != sides[1] && !sides[1].empty())
      states.push_back({after.target, name, PinKind::crate, join(sides[0], ", "), join(sides[1], ", ")});
  }
  return states;
}

}  // namespace

std::vector<PinState> library_states(const Stack& before, const Stack& after) {
  const std::string& name = after.library->name;
  std::vector<PinState> states = {
      {after.target, name, PinKind::sdk, sdk_state(before), sdk_state(after)},
      {after.target, name, PinKind::crate, crate_state(before), crate_state(after)},
      {after.target, name, PinKind::wheel, wheel_state(before, after), wheel_state(after, before)}};
  if (!after.sdk_pin && !after.sdk && !after.crate_pins.empty()) {
    std::erase_if(states, [](const PinState& pin) { return pin.kind == PinKind::crate; });
    // A wrapper whose features leave the library out moves nothing native.
    if (!after.crates.empty() || !after.unchecked.empty()) extend(states, lone_crate_states(before, after));
  }
  std::erase_if(states, [](const PinState& pin) { return pin.before.empty() && pin.after.empty(); });
  return states;
}

std::vector<PinState> source_states(const Target& before, const Target& after) {
  std::map<std::string, std::array<std::vector<std::string>, 2>> refs;
  for (const Target* side : {&before, &after}) {
    for (const Pin& pin : side->pins) {
      const bool cloned = pin.kind == PinKind::sdk && pin.library.empty();
      if (!cloned && (pin.kind != PinKind::wheel || !pin.url.starts_with("git+"))) continue;
      const std::string& ref = cloned ? pin.text : pin.revision;
      add_once(refs[pin.name][side == &after ? 1 : 0], ref.empty() ? "default branch" : short_ref(ref));
    }
  }
  std::vector<PinState> states;
  for (const auto& [name, sides] : refs) {
    if (sides[0] != sides[1])
      states.push_back({after.name, name, PinKind::sdk, join(sides[0], ", "), join(sides[1], ", ")});
  }
  return states;
}

std::vector<PinState> other_states(const Environment& before, const Environment& after,
                                   const NativeDifference& difference) {
  Names shown;
  for (const Library* library : difference.scope.libraries)
    shown.insert(library->wheels.begin(), library->wheels.end());
  Names names = difference.distributions;
  // A pure package belongs in the table if it is the reason why a native one moves.
  for (const auto& name : difference.scope.pinned) {
    const auto moves = [&](const std::string& below) { return difference.distributions.contains(below); };
    if (difference.scope.moved.contains(name) && std::ranges::any_of(after.dependencies_of({name}), moves))
      names.insert(name);
  }

  std::vector<PinState> states;
  for (const auto& name : names) {
    const Installed* old = before.find(name);
    const Installed* now = after.find(name);
    if (shown.contains(name) || (old == nullptr && now == nullptr)) continue;
    PinState& state = states.emplace_back(
        PinState{after.target.name, name, PinKind::wheel, installed_state(old), installed_state(now)});
    const Installed& known = now != nullptr ? *now : *old;
    if (known.origin == Installed::Origin::dependency)
      state.via = known.is_pinned() ? known.required_by : known.pin->name;
    if (known.origin == Installed::Origin::image && !difference.scope.pinned.contains(name)) state.via = "the image";
  }
  if (!difference.image_moved) return states;
  const auto& old = before.target.image ? before.target.image : before.target.recipe.unknown_base;
  const auto& image = after.target.image ? after.target.image : after.target.recipe.unknown_base;
  const bool same_repository = old && image && old->name == image->name;
  const auto state = [&](const std::optional<Pin>& pin) {
    return !pin ? "" : same_repository ? pin->text : image_reference(*pin);
  };
  states.push_back({after.target.name, (image ? image : old)->name, PinKind::image, state(old), state(image)});
  return states;
}

}  // namespace abibot
