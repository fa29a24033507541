#include "bot/rules/scope.hpp"

#include "analyzers/base/text/text.hpp"
#include "bot/environment/stack.hpp"

namespace abibot {

Scope whole_scope(const Config& config, const Environment& environment) {
  Scope scope{.open_ended = true, .whole = true, .image = environment.prefix == environment.target.recipe.prefix};
  for (const auto& [name, distribution] : environment.distributions) {
    // What a prefix only sees of the system is loaded when one of its own packages needs it.
    if (distribution.origin == Installed::Origin::given && distribution.inherited) continue;
    scope.moved.insert(name);
    if (distribution.is_pinned()) scope.pinned.insert(name);
  }
  for (const Pin& pin : environment.target.pins) {
    if (pin.kind == PinKind::crate) scope.pinned.insert(pin.name);
  }
  scope.affected = scope.moved;
  scope.copies = scope.image;
  for (const auto& [name, library] : config.libraries) {
    // A manifest that is a target of its own has nothing that could hold an SDK.
    const bool binds =
        has_crates_of(environment.target, library) && base_name(environment.target.build.file) != "Cargo.toml";
    if (!scope.image || (sdk_pin_of(environment.target, library) == nullptr && !binds)) continue;
    scope.libraries.push_back(&library);
    scope.moved_sdks.insert(name);
  }
  return scope;
}

}  // namespace abibot
