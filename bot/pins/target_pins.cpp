#include "bot/pins/target_pins.hpp"

#include <algorithm>
#include <set>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/pins/device.hpp"
#include "bot/version/marker.hpp"
#include "bot/version/specifier.hpp"

namespace abibot {
namespace {

/// Whether the two name one package, or wheels of one library that differ only in their CUDA major.
bool same_package(const Pin& a, const Pin& b) {
  const auto stem = [](const Pin& pin) {
    return pin.library.empty() ? pin.name : pin.name.substr(0, pin.name.rfind("-cu1"));
  };
  return a.kind == b.kind && stem(a) == stem(b);
}

/// The catalogue's wheel that stands for the pin on the target; empty if the pin stays as it is.
std::string cuda_wheel(const Pin& pin, const Target& target, const Library& library) {
  const auto suffix = pin.name.rfind("-cu");
  const bool suffixed = suffix != std::string::npos && parse_unsigned(pin.name.substr(suffix + 3));
  const std::string stem = suffixed ? pin.name.substr(0, suffix) : pin.name;
  if (const auto own = stem + "-cu" + target.cuda_major(); !target.variant.empty() && has(library.wheels, own))
    return own;
  for (const auto& extra : pin.extras) {
    if (has(library.wheels, stem + "-" + extra)) return stem + "-" + extra;
  }
  return {};
}

}  // namespace

bool rule_matches(const TargetRule& rule, const Target& target) {
  const std::string pattern = lower(rule.pattern);
  const bool names_group = !target.group.empty() && (pattern == target.group || pattern == target.group + "/*");
  return names_group || rule.pattern == target.name || glob_match(pattern, lower(target.name));
}

std::vector<const Section*> extras_for(const FilePins& project, const Target& target) {
  const std::string group = normalize_name(target.group);
  const auto device = target.cuda.empty() ? parse_device(target.variant) : Device{"cuda", target.cuda};
  std::vector<const Section*> extras;
  for (const Section& extra : project.sections) {
    const auto named =
        parse_device(std::string_view(extra.name).substr(extra.name.starts_with(group + "-") ? group.size() + 1 : 0));
    if (extra.name == group || (named && device && describes(*named, *device))) extras.push_back(&extra);
  }
  return extras;
}

void add_file_pins(Target& target, std::vector<Pin> pins, const std::vector<Pin>& context_pins) {
  const bool has_steps = std::ranges::any_of(pins, [](const Pin& pin) { return pin.step > 0; });
  int last_step = 0;
  for (std::size_t i = 0; has_steps && i < target.pins.size(); ++i)
    last_step = std::max(last_step, target.pins[i].step);
  for (Pin& pin : pins) {
    if (std::ranges::any_of(context_pins, [&](const Pin& winner) { return same_package(winner, pin); })) continue;
    if (pin.step > 0) pin.step += last_step;
    target.pins.push_back(std::move(pin));
  }
}

void choose_cuda_wheels(Target& target, const Config& config) {
  std::set<std::string> locked;
  for (const Pin& pin : target.pins) {
    if (pin.role == PinRole::lock && !pin.library.empty()) locked.insert(pin.name);
  }
  for (Pin& pin : target.pins) {
    if (pin.kind != PinKind::wheel || pin.library.empty() || !pin.url.empty()) continue;
    const std::string wheel = cuda_wheel(pin, target, config.libraries.at(pin.library));
    if (wheel.empty() || wheel == pin.name || (pin.role == PinRole::lock && locked.contains(wheel))) continue;
    pin.name = wheel;
    pin.hashes.clear();
    std::erase_if(pin.extras, [](const std::string& extra) { return parse_device(extra).has_value(); });
  }
}

std::string python_for(std::string_view requires_python) {
  try {
    const Specifier allowed = parse_specifier(requires_python);
    const std::uint64_t usual = parse_python_version(MarkerEnvironment().python)->release.at(1);
    for (std::uint64_t distance = 0; distance <= usual; ++distance) {
      for (const std::uint64_t minor : {usual + distance, usual - distance}) {
        const std::string python = "3." + std::to_string(minor);
        if (overlap(allowed, parse_specifier("==" + python + ".*"))) return distance == 0 ? "" : python;
      }
    }
    return {};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace abibot
