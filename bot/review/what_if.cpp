#include "bot/review/what_if.hpp"

#include <algorithm>

#include "analyzers/base/text/text.hpp"

namespace abibot {

bool apply_what_if(Target& target, const WhatIf& what_if, const Config& config) {
  const auto& [name, version] = what_if;
  if (target.image && (target.image->name == name || base_name(target.image->name) == name)) {
    target.image->text = version;
    return true;
  }
  const auto distribution = normalize_name(name);
  const Library* of_wheel = config.library_of_wheel(distribution);
  const auto named = [&](const Pin& pin) {
    if (pin.library == lower(name)) return true;
    if (pin.kind != PinKind::wheel) return pin.name == name;
    return pin.name == distribution || (of_wheel != nullptr && pin.library == of_wheel->name);
  };
  const auto bare = version.starts_with('v') ? version.substr(1) : version;
  bool found = false;
  for (auto& pin : target.pins) {
    if (!named(pin)) continue;
    found = true;
    if (pin.role == PinRole::patch) pin.role = PinRole::requirement;
    const char* exactly = pin.role == PinRole::lock ? "" : pin.kind == PinKind::crate ? "=" : "==";
    pin.text = pin.kind == PinKind::sdk ? version : exactly + bare;
    pin.url = pin.revision = pin.path = "";
    pin.hashes.clear();
  }
  return found;
}

}  // namespace abibot
