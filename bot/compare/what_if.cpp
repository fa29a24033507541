#include "bot/compare/what_if.hpp"

#include <ranges>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/python_version.hpp"

namespace abibot {
namespace {

std::string without_v(const std::string& version) {
  return version.starts_with('v') ? version.substr(1) : version;
}

std::string wheel_specifier(const std::string& version) {
  return parse_python_version(version) ? "==" + without_v(version) : version;
}

/// True if a pin was among them.
bool rewrite_pins(std::vector<Pin>& pins, const WhatIf& what_if, const Config& config) {
  const auto distribution = normalize_name(what_if.name);
  const Library* of_wheel = config.library_of_wheel(distribution);
  const auto named = [&](const Pin& pin) {
    if (what_if.kind && pin.kind != what_if.kind) return false;
    if (!what_if.file.empty()) return pin.location.file == what_if.file && pin.name == what_if.name;
    // Only the crates of a library with a repository share its numbers.
    if (pin.library == lower(what_if.name))
      return pin.kind != PinKind::crate || !config.libraries.at(pin.library).git.empty();
    if (pin.kind != PinKind::wheel) return pin.name == what_if.name;
    return pin.name == distribution || (of_wheel != nullptr && pin.library == of_wheel->name);
  };
  bool found = false;
  for (auto& pin : pins) {
    if (!named(pin)) continue;
    if (pin.kind != PinKind::wheel && what_if.version.find_first_of("<>=!~") == 0) {
      throw Error("a range can be tried only for a distribution; give " + code(pin.name) + " one version",
                  Error::Kind::usage);
    }
    found = true;
    if (pin.kind == PinKind::crate && pin.role == PinRole::patch) pin.role = PinRole::requirement;
    if (pin.kind == PinKind::wheel && pin.role == PinRole::lock) pin.role = PinRole::constraint;
    if (pin.kind == PinKind::sdk && is_archive_url(pin.url)) {
      const std::size_t path = pin.url.find('/', pin.url.find("://") + 3);
      pin.url = pin.url.substr(0, path) + replace_all(pin.url.substr(path), pin.text, without_v(what_if.version));
      pin.text = without_v(what_if.version);
      continue;
    }
    pin.text = pin.kind == PinKind::sdk     ? what_if.version
               : pin.kind == PinKind::wheel ? wheel_specifier(what_if.version)
                                            : (pin.role == PinRole::lock ? "" : "=") + without_v(what_if.version);
    // A library without a repository in the catalogue is known only by the address of its clone.
    if (pin.kind != PinKind::sdk) pin.url.clear();
    pin.revision = pin.path = "";
    pin.hashes.clear();
  }
  return found;
}

}  // namespace

bool apply_what_if(Target& target, const WhatIf& what_if, const Config& config) {
  const auto& image = target.image;
  if (what_if.kind.value_or(PinKind::image) == PinKind::image && image &&
      (image->name == what_if.name || base_name(image->name) == what_if.name)) {
    target.image->text = what_if.version.substr(what_if.version.starts_with('@') ? 1 : 0);
    return true;
  }
  bool found = rewrite_pins(target.pins, what_if, config);
  found = rewrite_pins(target.cargo.wrappers, what_if, config) || found;
  for (Step& step : target.recipe.steps) {
    auto* install = std::get_if<Install>(&step.action);
    if (install == nullptr || !rewrite_pins(install->pins, what_if, config)) continue;
    found = true;
    // Another release has other dependencies, so the rest of a lock only states preferences.
    install->locked = false;
  }
  return found;
}

bool add_what_if(Target& target, const WhatIf& what_if) {
  for (Step& step : std::views::reverse(target.recipe.steps)) {
    auto* install = std::get_if<Install>(&step.action);
    if (install == nullptr || install->prefix != target.recipe.prefix) continue;
    Pin pin{.name = normalize_name(what_if.name), .text = wheel_specifier(what_if.version), .location = step.location};
    if (!install->pins.empty()) pin.index = install->pins.front().index;
    install->locked = false;
    install->pins.push_back(pin);
    target.pins.push_back(std::move(pin));
    return true;
  }
  return false;
}

}  // namespace abibot
