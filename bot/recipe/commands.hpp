#pragma once

#include <optional>
#include <span>

#include "bot/recipe/stage.hpp"

// What the programs of a build do to its stage. Each gives nothing for a command that is not its own.

namespace abibot {

/// pip, python, virtualenv, maturin, and the `activate` of an environment.
std::optional<ShellResult> run_python_command(const Invocation& call);
std::optional<ShellResult> run_uv_command(const Invocation& call);
/// conda, Poetry, PDM and Pipenv.
std::optional<ShellResult> run_manager_command(const Invocation& call);
/// apt and its relatives, ldconfig, and what chooses the system's Python.
std::optional<ShellResult> run_system_command(const Invocation& call);
/// git, curl, wget, tar and unzip.
std::optional<ShellResult> run_fetch_command(const Invocation& call);
/// Notes a cargo or maturin command that compiles the repository's code.
void note_cargo_run(const Invocation& call);
std::set<std::string> exported_names(const ShellVariables& variables);
/// For a program that is none of those: it may compile or install something.
void run_unknown_command(const Invocation& call);

struct InstallerSettings;

/// `install`, `uninstall` and the other verbs that pip and `uv pip` share.
ShellResult run_pip_verb(const Invocation& call, InstallerSettings settings, std::span<const PlacedText> operands,
                         std::string prefix);
/// Builds the wheel of the project in `folder` into `destination`.
void build_wheel(const Invocation& call, const std::string& folder, const std::string& destination,
                 bool uses_installed);

/// Follows a script in the stage. What stops that becomes an Opaque step if the script may install something.
void run_in_stage(BuildSession& session, BuildStage& stage, const PlacedText& script);

}  // namespace abibot
