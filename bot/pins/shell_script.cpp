// A shell script pins what it assigns to the variables that the catalogue names. Its `pip install` lines are not
// pins, since nothing says in which image, if any, the script runs.

#include <algorithm>
#include <set>

#include "analyzers/base/text/text.hpp"
#include "bot/pins/reader.hpp"
#include "bot/pins/shell_flow.hpp"

namespace abibot {
namespace {

bool names_pin_variable(std::string_view script, const Config& config) {
  const std::string text = lower(script);
  const auto named = [&](const std::string& variable) { return contains(text, variable); };
  const auto versioned = [&](const std::string& wheel) { return named(replace_all(wheel, "-", "_") + "_version"); };
  return std::ranges::any_of(config.libraries, [&](const auto& entry) {
    const Library& library = entry.second;
    return std::ranges::any_of(library.refs, named) || std::ranges::any_of(library.wheel_refs, named) ||
           std::ranges::any_of(library.companions, versioned);
  });
}

}  // namespace

FilePins read_shell_script(const PinFile& file, const Config& config) {
  FilePins result;
  if (!names_pin_variable(file.text, config)) return result;
  std::set<Pin> seen;
  const auto assigned = [&](std::string_view name, const PlacedText& value) {
    const auto pin = variable_pin(name, value, config);
    if (pin && seen.insert(*pin).second) result.pins.push_back(*pin);
  };
  ShellVariables variables;
  follow_shell(placed_lines(file), variables, {.assigned = assigned});
  return result;
}

}  // namespace abibot
