#include "bot/builds/starter.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/formats/formats.hpp"

namespace abibot {
namespace {

/// Names from the repository must stay within their comment line and their YAML scalar.
std::string without_controls(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < 0x20 || letter == 0x7F; }, '?');
  return text;
}

std::string yaml_scalar(const std::string& text) {
  return "'" + replace_all(without_controls(text), "'", "''") + "'";
}

std::string found_targets(const RepositoryPins& pins) {
  if (pins.targets.empty())
    return "# No target was found. Name one, with its `files` or `dockerfile`, under `targets`.\n";
  std::string text = "# Targets that were found (`abibot pins` shows their pins):\n";
  for (const Target& target : pins.targets) {
    std::set<std::string> facts;
    for (const Pin& pin : target.pins) {
      if (!pin.library.empty()) facts.insert(pin.library);
    }
    std::vector<std::string> ordered(facts.begin(), facts.end());
    if (!target.cuda.empty()) ordered.insert(ordered.begin(), "CUDA " + target.cuda);
    text += "#   " + without_controls(target.name + (ordered.empty() ? "" : ": " + join(ordered, ", "))) + "\n";
  }
  return text;
}

/// The files of lists and projects that pin a known library, may ship, and reach no target.
std::string loose_files(const RepositoryPins& pins, const Config& config) {
  std::set<std::string> loose;
  for (const Pin& pin : pins.outside_targets()) {
    const FileFormat* format = format_of(pin.location.file, config);
    const bool installs =
        format != nullptr && (format->role == FileRole::requirements || format->role == FileRole::shell_script);
    if (installs && !pin.library.empty() && !is_auxiliary(pin.location.file)) loose.insert(pin.location.file);
  }
  for (const Target& target : pins.targets) {
    for (const Pin& pin : target.pins) loose.erase(pin.location.file);
  }
  if (loose.empty()) return {};
  std::string text = "\n# These files pin a known library and belong to no target. Assign those that ship to theirs.\n";
  text += fmt::format("#targets:\n#  {}:\n#    files:\n",
                      yaml_scalar(pins.targets.size() == 1 ? pins.targets.front().name : "NAME"));
  for (const auto& file : loose) text += "#      - " + yaml_scalar(file) + "\n";
  return text;
}

/// What a variant declares of its image. What a step installs on top of an image says nothing of that.
std::vector<Pin> declared_pins(const Target& target) {
  std::vector<Pin> declared;
  for (const Step& step : target.recipe.steps) {
    const auto* install = std::get_if<Install>(&step.action);
    if (install != nullptr && install->stands_in) extend(declared, install->pins);
  }
  return declared;
}

std::string stated_images(const RepositoryPins& pins) {
  std::map<std::string, std::set<std::string>> ships;
  for (const Target& target : pins.targets) {
    for (const Pin& pin : declared_pins(target)) {
      const bool exact = pin.text.starts_with("==") && pin.text.find_first_of("*,=", 2) == std::string::npos;
      if (!target.image || pin.kind != PinKind::wheel || pin.library.empty() || !exact) continue;
      auto& entries = ships[image_reference(*target.image)];
      const auto known = entries.lower_bound(pin.name + ":");
      if (known == entries.end() || !known->starts_with(pin.name + ":"))
        entries.insert(pin.name + ": " + yaml_scalar(pin.text.substr(2)));
    }
  }
  if (ships.empty()) return {};
  std::string text =
      "\n# For an image that abibot cannot pull, state what it ships. These versions are your pins, not read from "
      "it.\n#images:\n";
  for (const auto& [image, entries] : ships)
    text += fmt::format("#  {}: {{ships: {{{}}}}}\n", yaml_scalar(image), fmt::join(entries, ", "));
  return text;
}

}  // namespace

std::string starting_config(const RepositoryPins& pins, const Config& config) {
  std::string text =
      fmt::format("# Save this as {}. Every key is optional.\n#\n", kRepositoryConfig) + found_targets(pins);
  for (const Unchecked& problem : pins.problems)
    text += "# Not read: " + without_controls(problem.what + ": " + problem.reason) + "\n";
  text += "\n# The least verdict that fails the check: warning, incomplete, error or never.\nfail_on: error\n";
  text += fmt::format("\n# When to refresh the issue on stale pins, in UTC, or off.\nstale: {{schedule: {}}}\n",
                      yaml_scalar(config.stale_schedule.empty() ? "off" : config.stale_schedule));
  if (std::ranges::any_of(pins.targets, [](const Target& target) { return !target.cuda.empty(); })) {
    text += "\n# The GPUs that you deploy on. A wheel without code for one gets a warning.\n#gpus: [sm_90, sm_100]\n";
  }
  return text + loose_files(pins, config) + stated_images(pins) + R"(
# Teach abibot a library of your own: its SDK, the variable that pins it, its crates and its wheels.
#libraries:
#  acme:
#    git: https://github.com/example/acme
#    headers: [include]
#    refs: [acme_ref]
#    crates: [acme-sys]
#    wheels: [acme]
)";
}

}  // namespace abibot
