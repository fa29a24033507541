#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/target.hpp"
#include "bot/config/config.hpp"
#include "bot/pins/reader.hpp"

// The rules that concern one target at a time.

namespace abibot {

/// Whether a pattern of the configuration means the target: a glob over names, or a group's name.
bool rule_matches(const TargetRule& rule, const Target& target);

/// The project's extras that are named like the target's group, its device, or both (`group-cu13`).
std::vector<const Section*> extras_for(const FilePins& project, const Target& target);

/// Adds a file's pins, except those of a package that the target's context.yaml pins. Steps follow the target's own.
void add_file_pins(Target& target, std::vector<Pin> pins, const std::vector<Pin>& context_pins);

/// Renames the pins of a library that has a wheel for each CUDA major. `name[cu12]` always means `name-cu12`, and a
/// variant takes the wheel for its own CUDA major whichever of them is pinned.
void choose_cuda_wheels(Target& target, const Config& config);

/// The Python nearest to the default that `requires-python` allows; empty if it allows the default.
std::string python_for(std::string_view requires_python);

}  // namespace abibot
