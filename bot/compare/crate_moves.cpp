#include "bot/compare/crate_moves.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/compare/pairs.hpp"
#include "bot/environment/stack.hpp"
#include "bot/version/cargo_version.hpp"

namespace abibot {
namespace {

std::vector<Pin> pins_of_one_side(const std::vector<Pin>& a, const std::vector<Pin>& b) {
  std::vector<Pin> pins = pins_only_in(a, b);
  extend(pins, pins_only_in(b, a));
  return pins;
}

/// The dependencies that lead to the library, or to any if it is null.
std::vector<AskedCrate> asked_for(const Target& target, const Library* library) {
  std::vector<AskedCrate> found;
  for (const auto& build : target.cargo.builds) {
    std::ranges::copy_if(build, std::back_inserter(found), [&](const AskedCrate& asked) {
      return library == nullptr || asked.libraries.contains(library->name);
    });
  }
  return found;
}

std::set<std::pair<std::string, Names>> features_asked(const Target& target, const Library* library,
                                                       Names AskedCrate::* features) {
  std::set<std::pair<std::string, Names>> found;
  for (const AskedCrate& asked : asked_for(target, library)) found.emplace(asked.name, asked.*features);
  return found;
}

/// The images of the stages that compile, and the pins of the wheels there.
std::vector<Pin> packages_of_builders(const Target& target) {
  std::vector<Pin> pins;
  for (const CargoRun& run : target.cargo.runs) {
    if (run.image) pins.push_back(*run.image);
    extend(pins, run.wheels);
  }
  return pins;
}

/// Whether `cargo update` could have made one of these lock entries of the other without a change of its series.
bool is_compatible_update(const Pin& a, const Pin& b) {
  const auto first = parse_cargo_version(a.text);
  const auto second = parse_cargo_version(b.text);
  if (!first || !second || first->prerelease() || second->prerelease() || a.url != b.url) return false;
  return parse_cargo_requirement(to_string(std::min(*first, *second))).allows(std::max(*first, *second));
}

}  // namespace

bool same_cargo_use(const Target& a, const Target& b) {
  return a.cargo.variables == b.cargo.variables && pins_of_one_side(a.cargo.wrappers, b.cargo.wrappers).empty() &&
         pins_of_one_side(packages_of_builders(a), packages_of_builders(b)).empty() &&
         std::ranges::all_of(std::array{&AskedCrate::features, &AskedCrate::possible_features}, [&](auto features) {
           return features_asked(a, nullptr, features) == features_asked(b, nullptr, features);
         });
}

CrateMove crate_move(const Library& library, const Target& base, const Target& head,
                     const std::vector<Pin>& moved_pins) {
  std::vector<Pin> moved;
  std::ranges::copy_if(moved_pins, std::back_inserter(moved),
                       [&](const Pin& pin) { return pin.kind == PinKind::crate && pin.library == library.name; });
  if (!moved.empty() && sdk_pin_of(head, library) != nullptr) return CrateMove::moved;
  if (!has_crates_of(head, library)) return CrateMove::none;
  const auto is_deliberate = [&](const Pin& pin) {
    const auto is_other = [&](const Pin& other) {
      return &other != &pin && other.name == pin.name && other.text != pin.text;
    };
    const auto is_update = [&](const Pin& other) { return is_other(other) && is_compatible_update(pin, other); };
    return pin.role != PinRole::lock ||
           (std::ranges::any_of(moved, is_other) && std::ranges::none_of(moved, is_update));
  };
  const auto asked = asked_for(head, &library);
  const auto is_its_wrapper = [&](const Pin& pin) {
    return pin.role != PinRole::lock && std::ranges::count(asked, pin.name, &AskedCrate::name) > 0;
  };
  if (std::ranges::any_of(moved, is_deliberate) ||
      (!moved.empty() && std::ranges::any_of(pins_only_in(head.cargo.wrappers, base.cargo.wrappers), is_its_wrapper)))
    return CrateMove::moved;
  // Nothing could come of checking a manifest that is a target of its own, as it has no SDK.
  if (base_name(head.build.file) == "Cargo.toml") return CrateMove::none;
  if (features_asked(base, &library, &AskedCrate::features) != features_asked(head, &library, &AskedCrate::features))
    return CrateMove::moved;
  return moved.empty() && same_cargo_use(base, head) ? CrateMove::none : CrateMove::routine;
}

bool moves_packaged_sdk(const Readers& readers, const Library& library, const Environment& base,
                        const Environment& head) {
  if (!has_crates_of(head.target, library) || sdk_pin_of(head.target, library) != nullptr) return false;
  const auto ground = [](const Target& target) { return std::pair(base_reference(target), target.platform); };
  if (ground(base.target) == ground(head.target) &&
      pins_of_one_side(packages_of_builders(base.target), packages_of_builders(head.target)).empty())
    return false;
  const Stack before = stack_of(readers, library, base);
  const Stack after = stack_of(readers, library, head);
  const auto key = [](const Stack& stack) { return stack.sdk ? stack.sdk->key : ""; };
  const auto is_unread = [](const Unchecked& item) { return item.kind != Unchecked::Kind::opaque; };
  const bool in_doubt = std::ranges::any_of(after.unchecked, is_unread) ||
                        (!after.unchecked.empty() && ground(base.target) != ground(head.target));
  return key(before) != key(after) || in_doubt;
}

}  // namespace abibot
