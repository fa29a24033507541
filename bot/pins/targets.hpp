#pragma once

#include <string>
#include <vector>

#include "abibot/target.hpp"
#include "bot/pins/pin_files.hpp"
#include "bot/pins/wheel_lists.hpp"

namespace abibot {

/// The files that an entry of a target's `files` means: a path, a glob, or the folder of a Python project.
std::vector<std::string> files_matching(const PinFiles& files, const std::string& glob);

/// What the repository ships, in the order of the names, with every pin but those of crates. docs/pins.md has the
/// rules.
std::vector<Target> find_targets(const PinFiles& files, const PythonProjects& projects, const Config& config);

}  // namespace abibot
