#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bot/builds/plans.hpp"

namespace abibot {

/// The targets of the Python project whose files are `paths`, named by the first: one with all extras that can go
/// together, and one for each extra that names a device or excludes another, and for each dependency group.
std::vector<TargetPlan> plan_python_project(const std::vector<std::string>& paths, ParsedFiles& files);

/// The Python that the nearest `.python-version` at or above a file names first; else empty. Throws Error.
std::string pinned_python(const Files& files, std::string_view path);

/// One target for each environment of a conda or pixi file.
std::vector<TargetPlan> plan_conda_file(const std::string& path, const FilePins& file);

}  // namespace abibot
