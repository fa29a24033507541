#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/commands.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/shell/tools.hpp"
#include "bot/recipe/sync.hpp"

namespace abibot {
namespace {

/// The folder of the project that the command works on, if there is one that is known.
std::optional<std::string> project_folder(const Invocation& call, const std::vector<InstallerOption>& flags) {
  for (const std::string& folder : folders_up_from(call.shell.absolute(option_text(flags, "--project")))) {
    if (call.stage.disk.exists(absolute_path(folder, "pyproject.toml"))) return folder;
  }
  return std::nullopt;
}

std::string project_environment(const Invocation& call, const std::vector<InstallerOption>& options,
                                const std::string& folder) {
  const std::string root = workspace_root(call, folder);
  const std::string active = has_option(options, "--active") ? call.variable("VIRTUAL_ENV") : "";
  const std::string named = active.empty() ? option_text(options, "--project-environment") : active;
  return environment_to_fill(call, absolute_path(root, named.empty() ? ".venv" : named),
                             python_for_uv(call, options, root));
}

/// Gives the environment.
std::string sync_project(const Invocation& call, const std::vector<InstallerOption>& flags, const std::string& folder,
                         bool exact) {
  InstallerSettings settings = uv_settings(call, flags, folder, false);
  // The backend is a setting of `uv pip` alone.
  std::erase_if(settings.options, [](const InstallerOption& option) { return option.name == "--torch-backend"; });
  std::string prefix = project_environment(call, settings.options, folder);
  if (has_option(settings.options, "--no-sync") || has_option(flags, "--dry-run")) return prefix;
  Install install = install_with(settings, prefix);
  install.exact = install.exact || (exact && !has_option(flags, "--inexact"));
  Requested requested = request_sync(call, settings, uv_selection(call, settings.options, folder), install);
  if (std::ranges::any_of(call.command.words, is_unknown, &PlacedText::text))
    requested.unknown.push_back({"", "it holds a value that is not known"});
  add_install(call, std::move(install), std::move(requested));
  return prefix;
}

/// The pins as a requirements file, in which each version is still located where it is written.
PlacedText as_requirements(const Requested& requested, bool locked, const Location& location) {
  PlacedText text;
  for (const Pin& pin : requested.pins) {
    if (pin.role != (locked ? PinRole::lock : PinRole::requirement)) continue;
    const bool bare = !pin.text.empty() && !contains("=<>~!", pin.text.substr(0, 1));
    const std::string extras = pin.extras.empty() ? "" : "[" + join(pin.extras, ",") + "]";
    text.append(computed_at(pin.name + extras + (!pin.url.empty() ? " @ " : bare ? "==" : ""), location));
    text.append(pin.url.empty() ? pin.text : pin.url, pin.location);
    add_line(text, computed_at(pin.marker.empty() ? "" : " ; " + pin.marker, location));
  }
  if (!requested.unknown.empty()) add_line(text, computed_at(unknown_value(requested.unknown.front().text), location));
  return text;
}

ShellResult written_or_printed(const Invocation& call, const std::vector<InstallerOption>& flags, PlacedText text) {
  if (has_option(flags, "--output-file"))
    call.stage.disk.write(call.shell.absolute(option_text(flags, "--output-file")), text);
  return {.output = std::move(text)};
}

ShellResult run_uv_pip(const Invocation& call, const InstallerArguments& arguments) {
  const auto operands = std::span(arguments.operands).subspan(1);
  const std::string& verb = operands[0].text;
  if (!has(std::array{"install", "uninstall", "sync", "compile"}, verb))
    return {verb == "show" ? Truth::maybe : Truth::yes};
  InstallerSettings settings = uv_settings(call, arguments.options, call.shell.state.folder, true);
  const std::string prefix = environment_for_uv(call, settings.options);
  if (verb != "compile") return run_pip_verb(call, std::move(settings), operands, prefix);
  // An output file that is there already keeps its versions.
  if (has_option(arguments.options, "--output-file") &&
      call.stage.disk.read(call.shell.absolute(option_text(arguments.options, "--output-file"))))
    return {};
  RequirementList list(call, settings, prefix);
  for (const PlacedText& file : operands.subspan(1)) list.add_file(file, PinRole::requirement, call.shell.state.folder);
  return written_or_printed(call, arguments.options,
                            as_requirements(std::move(list).finish(), false, call.command.location));
}

ShellResult run_in_project(const Invocation& call) {
  const auto verb = std::ranges::find(call.command.words, "run", &PlacedText::text);
  const InstallerArguments arguments = parse_installer_arguments({verb + 1, call.command.words.end()}, true);
  const auto folder =
      has_option(arguments.options, "--no-project") ? std::nullopt : project_folder(call, arguments.options);
  const ShellState outer = call.shell.state;
  if (folder) activate_environment(call, sync_project(call, arguments.options, *folder, false), "VIRTUAL_ENV");
  const Truth status = arguments.operands.empty() ? Truth::yes : call.shell.call(arguments.operands);
  call.shell.state = outer;
  return {status};
}

ShellResult run_uv(const Invocation& call, const InstallerArguments& arguments) {
  const auto& [flags, words, fault] = arguments;
  const std::string& verb = words[0].text;
  const std::string second = words.size() > 1 ? words[1].text : "";
  if (verb == "pip" && !second.empty()) return run_uv_pip(call, arguments);
  if (verb == "run") return run_in_project(call);
  const auto folder = project_folder(call, flags);
  if (verb == "venv") {
    const auto options = uv_settings(call, flags, call.shell.state.folder, false).options;
    const std::string usual = folder && has_option(options, "--project-environment")
                                  ? option_text(options, "--project-environment")
                                  : ".venv";
    const std::string prefix = call.shell.absolute(second.empty() ? usual : second);
    if (call.stage.environments.contains(prefix) && has_option(flags, "--allow-existing")) return {};
    create_environment(
        call,
        {prefix, python_for_uv(call, options, call.shell.state.folder), has_option(flags, "--system-site-packages")},
        has_option(flags, "--seed") || has_option(options, "--venv-seed"));
  } else if (verb == "python" && second == "install" && words.size() > 2) {
    call.stage.python.managed = python_minor_in(words[2].text);
    if (has_option(flags, "--default")) call.stage.python.chosen = call.stage.python.managed;
  } else if (verb == "python" && second == "pin" && words.size() > 2) {
    call.stage.disk.write(call.shell.absolute(".python-version"), words[2]);
  } else if (verb == "build") {
    const std::string project = call.shell.absolute(second);
    const std::string out = option_text(flags, "--out-dir") + option_text(flags, "--output-file");
    build_wheel(call, project, out.empty() ? project + "/dist" : call.shell.absolute(out),
                has_option(flags, "--no-build-isolation"));
  } else if (verb == "export" && folder) {
    Install install;
    const InstallerSettings settings = uv_settings(call, flags, *folder, false);
    const Requested requested = request_sync(call, settings, uv_selection(call, settings.options, *folder), install);
    return written_or_printed(call, flags, as_requirements(requested, install.locked, call.command.location));
  } else if ((verb == "sync" || verb == "add") && !folder) {
    call.add_opaque("the project that it installs is not among the files that are known");
  } else if (verb == "sync" || verb == "add") {
    const std::string prefix = sync_project(call, flags, *folder, verb == "sync");
    if (verb == "add") run_pip_verb(call, uv_settings(call, flags, *folder, false), words, prefix);
  }
  return {};
}

}  // namespace

std::optional<ShellResult> run_uv_command(const Invocation& call) {
  if (call.program() != "uv") return std::nullopt;
  const InstallerArguments arguments = parse_installer_arguments(std::span(call.command.words).subspan(1));
  if (arguments.operands.empty()) return ShellResult();
  const std::string outer = call.shell.state.folder;
  call.shell.state.folder = call.shell.absolute(option_text(arguments.options, "--directory"));
  ShellResult result = run_uv(call, arguments);
  call.shell.state.folder = outer;
  return result;
}

}  // namespace abibot
