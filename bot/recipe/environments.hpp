#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bot/recipe/stage.hpp"

// Which Python a command runs, and in which environment it installs.

namespace abibot {

/// `3.12` from `python3.12`, `/usr/bin/pip3.12` or `3.12.4`; else empty.
std::string python_minor_in(std::string_view word);
/// The first Python that the text of a `.python-version` names, as `3.12`; else empty.
std::string python_of_version_file(std::string_view text);
/// `stem`, `stem3` or `stem3.12`.
bool is_versioned_program(std::string_view name, std::string_view stem);

/// The Python of the empty prefix; empty if the base image decides, or nothing says.
std::string system_python(const BuildStage& stage);
/// The Python for which an install into the prefix chooses, with the default if it is unknown.
std::string python_in(const BuildStage& stage, const std::string& prefix);

/// The environment that the build has made at this folder or around it; else the empty prefix.
std::string environment_holding(const BuildStage& stage, const std::string& path);
/// The environment whose `python`, or whose `pip`, a search of the PATH finds.
std::string environment_on_path(const BuildStage& stage, std::string_view path, bool pip);
/// The environment of `pip3`, `python` or `/opt/x/bin/python`. A name such as `python3.11` also states the system's.
std::string environment_of_program(const Invocation& call, const std::string& program);
/// The environment in which `uv pip` works.
std::string environment_for_uv(const Invocation& call, const std::vector<InstallerOption>& options);
/// The environment at a folder that an installer is told to fill, which is made if there is none.
std::string environment_to_fill(const Invocation& call, const std::string& folder, const std::string& python);

/// The Python that uv makes an environment with; empty for that of the empty prefix.
std::string python_for_uv(const Invocation& call, const std::vector<InstallerOption>& options,
                          const std::string& folder);

void create_environment(const Invocation& call, CreateEnvironment environment, bool has_pip = true);
void activate_environment(const Invocation& call, const std::string& prefix, const std::string& variable);

}  // namespace abibot
