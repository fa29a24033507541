#include "bot/compare/pairs.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "bot/compare/crate_moves.hpp"

namespace abibot {
namespace {

void forget_place(Pin& pin) {
  pin.location = {};
  pin.step = 0;
}

Recipe without_places(Recipe recipe) {
  if (recipe.unknown_base) forget_place(*recipe.unknown_base);
  for (StageCopy& copy : recipe.copies) {
    copy.location = {};
    forget_place(copy.image);
  }
  for (Step& step : recipe.steps) {
    step.location = {};
    if (auto* install = std::get_if<Install>(&step.action)) std::ranges::for_each(install->pins, forget_place);
  }
  return recipe;
}

/// Of the base's targets that the head has no more, the one that this target most likely replaces.
const Target* predecessor(const std::vector<const Target*>& dropped, const Target& target) {
  const auto likeness = [&](const Target* old) {
    const bool same_family =
        old->group.empty() || target.group.empty() ? old->build.file == target.build.file : old->group == target.group;
    const bool moved = old->variant.empty() && target.variant.empty() &&
                       pins_only_in(old->pins, target.pins).size() < old->pins.size();
    const bool same_device = old->variant.empty() || target.variant.empty() || old->cuda.empty() == target.cuda.empty();
    return std::tuple((same_family && same_device) || moved, same_family, old->platform == target.platform,
                      old->build.stage == target.build.stage, old->cuda_major() == target.cuda_major(),
                      old->python == target.python);
  };
  const auto best = std::ranges::max_element(dropped, {}, likeness);
  return best != dropped.end() && std::get<0>(likeness(*best)) ? *best : nullptr;
}

bool same_pins(const Target& a, const Target& b) {
  return pins_only_in(a.pins, b.pins).empty() && pins_only_in(b.pins, a.pins).empty();
}

}  // namespace

bool same_recipe(const Target& a, const Target& b) {
  const auto ground = [](const Target& target) {
    return std::tuple(base_reference(target), target.cuda, target.python, target.platform, target.library_path,
                      target.ldconfig);
  };
  return ground(a) == ground(b) && without_places(a.recipe) == without_places(b.recipe);
}

bool same_copies(const Target& a, const Target& b) {
  return without_places({.copies = a.recipe.copies}) == without_places({.copies = b.recipe.copies});
}

std::vector<Pin> pins_only_in(const std::vector<Pin>& pins, const std::vector<Pin>& others) {
  std::multimap<std::string_view, const Pin*> by_name;
  for (const auto& other : others) by_name.emplace(other.name, &other);
  std::vector<Pin> only;
  for (const auto& pin : pins) {
    const auto [first, last] = by_name.equal_range(pin.name);
    if (std::none_of(first, last, [&](const auto& other) { return same_request(pin, *other.second); }))
      only.push_back(pin);
  }
  return only;
}

const std::string& subject_of(const Pin& pin) {
  return pin.library.empty() ? pin.name : pin.library;
}

std::vector<TargetPair> changed_targets(const Snapshot& base, const Snapshot& head, const Config& config) {
  std::map<std::string, const Target*> before;
  for (const auto& target : base.pins.targets) before[target.name] = &target;
  auto gone = before;
  for (const auto& target : head.pins.targets) gone.erase(target.name);
  std::vector<const Target*> dropped;
  dropped.reserve(gone.size());
  for (const auto& [name, target] : gone) dropped.push_back(target);

  std::vector<TargetPair> pairs;
  for (const auto& target : head.pins.targets) {
    const auto same = before.find(target.name);
    const Target* old = same != before.end() ? same->second : predecessor(dropped, target);
    const Target tried = head.tried(target, config);
    if (old == nullptr || !same_recipe(*old, tried) || !same_pins(*old, tried) || !same_cargo_use(*old, tried))
      pairs.push_back({old, &target});
  }
  return pairs;
}

}  // namespace abibot
