// Runs a script in a stage, and judges the programs that nothing else knows.

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/gitmodules.hpp"
#include "bot/recipe/commands.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/recipe.hpp"
#include "bot/recipe/shell/tools.hpp"
#include "bot/recipe/sources.hpp"
#include "bot/recipe/stage_copies.hpp"

namespace abibot {
namespace {

constexpr std::array kBuildTools = {"make",  "gmake", "ninja", "cmake", "meson", "bazel", "bazelisk",
                                    "cargo", "scons", "nvcc",  "gcc",   "g++",   "hipcc"};
/// Installers of tools and shells, which put no library where a wheel would look for it.
constexpr std::array kToolInstallers = {
    "rustup",    "astral",    "get_pip",    "nodesource",  "nvm",  "ohmyzsh", "oh_my_zsh", "just_systems", "poetry",
    "miniconda", "miniforge", "mambaforge", "micro_mamba", "pixi", "pyenv",   "cmake",     "sccache",      "bazel"};

bool names_install(std::string_view text) {
  return contains(text, "install") || contains(text, "uv sync");
}

/// A script that cannot be read, such as one that is downloaded.
void run_unread_script(const Invocation& call) {
  const std::string& script = call.command.words[0].text;
  const BuildArtifact* fetched = call.artifact_at(call.shell.absolute(script), BuildArtifact::Kind::download);
  const std::string origin = fetched == nullptr ? "" : " from " + shown(fetched->url.text);
  const std::string name = lower(unknown_value(script + origin));
  if (std::ranges::any_of(kToolInstallers, [&](const char* tool) { return contains(name, tool); })) return;
  call.stage.disk.forget_absence();
  call.add(Opaque{call.text() + origin, "it runs a script that is not among the files that are known"});
}

/// The lines that install Python packages among the commands of the goals that `make` is given.
std::string installs_of_make(const Invocation& call) {
  const ToolArguments arguments(call.command.words, "Cf");
  const std::string file = arguments.has('f') ? arguments.value('f') : "Makefile";
  const std::string text =
      call.stage.disk.read(absolute_path(call.shell.absolute(arguments.value('C')), file)).value_or(PlacedText()).text;
  std::string lines;
  bool in_goal = false;
  for (const auto line : split_lines(text)) {
    if (!line.starts_with('\t') && contains(line, ":")) {
      in_goal = std::ranges::count(arguments.operands, trim(line.substr(0, line.find(':'))), &PlacedText::text) > 0;
    } else if (in_goal && (contains(line, "pip install") || contains(line, "uv sync"))) {
      lines += "; " + std::string(trim(line));
    }
  }
  return lines;
}

/// A build of the repository's own code compiles the submodules below it.
void note_submodules(const Invocation& call) {
  const DiskFile here = call.stage.disk.find(call.shell.state.folder);
  if (here.kind != DiskFile::Kind::repository) return;
  const std::string root = call.shell.state.folder;
  for (const Submodule& submodule : read_submodules(call.session.files.files())) {
    if (lies_in(submodule.path, here.path))
      note_compilation(call, absolute_path(root, path_below(submodule.path, here.path)));
  }
}

}  // namespace

void run_unknown_command(const Invocation& call) {
  const auto& words = call.command.words;
  const auto name = call.program();
  const bool is_python = is_versioned_program(name, "python");
  const bool is_tool = has(kBuildTools, name);
  const bool is_script = call.command.script || name.ends_with(".sh") || name.ends_with(".run") ||
                         call.artifact_at(call.shell.absolute(words[0].text), BuildArtifact::Kind::download) != nullptr;
  const bool runs_file = is_python && words.size() > 1 && words[1].text.ends_with(".py");
  if (is_tool || runs_file || is_script || words[0].text.starts_with("./") || words[0].text.starts_with("../")) {
    call.stage.disk.forget_absence();
    const auto compiles = [&](const PlacedText& word) {
      return !word.text.starts_with('-') && note_compilation(call, call.shell.absolute(word.text));
    };
    if (is_tool) note_submodules(call);
    if (std::ranges::any_of(words, compiles)) return;
  }
  if (is_script) return run_unread_script(call);
  const auto is_install = [](const PlacedText& word) {
    return word.text == "install" || word.text == "--install" || word.text.starts_with("install-") ||
           word.text.starts_with("install_");
  };
  const bool installs = std::ranges::any_of(words, is_install);
  const bool may_install =
      (is_tool && name != "cargo" && installs) || (runs_file && names_install(base_name(words[1].text))) ||
      ((is_unknown(name) || has(std::array{"pixi", "spack", "vcpkg", "conan", "hatch", "rye", "brew", "mim"}, name)) &&
       installs) ||
      (is_python && words.size() > 2 && words[1].text == "-m" && installs) || name == "pip-sync" ||
      (is_unknown(name) && words.size() == 1 && names_install(lower(name)));
  const std::string lines = name == "make" ? installs_of_make(call) : "";
  if (may_install || !lines.empty())
    call.add(Opaque{shorten(call.text() + lines, kLongestOpaqueText), "what it installs is not worked out"});
}

void run_in_stage(BuildSession& session, BuildStage& stage, const PlacedText& script) {
  const auto known = [&](Shell& shell, const ShellCommand& command) {
    note_toolchain({session, stage, shell, command});
    note_cargo_run({session, stage, shell, command});
    for (const auto run :
         {run_python_command, run_uv_command, run_manager_command, run_system_command, run_fetch_command}) {
      if (auto result = run({session, stage, shell, command})) return result;
    }
    return std::optional<ShellResult>();
  };
  const auto assigned = [&](std::string_view name, const PlacedText& value) {
    if (const auto pin = variable_pin(name, value, session.files.config())) add_once(stage.named, *pin);
  };
  Shell shell(
      stage.disk,
      {known, [&](Shell& in, const ShellCommand& command) { run_unknown_command({session, stage, in, command}); },
       assigned});
  shell.state.variables = stage.variables;
  shell.state.folder = stage.folder;
  shell.state.variables.try_emplace("HOME", ShellVariable{{computed_at(stage.home, {})}, true});
  shell.platform = session.platform;
  shell.knows_all_variables = stage.base != nullptr;
  shell.budget = session.budget - static_cast<std::int64_t>(stage.variables.size());
  stage.runs_commands = true;

  std::optional<Opaque> stopped;
  const std::size_t steps = stage.steps.size();
  try {
    if (shell.run(script) == Truth::no)
      stopped = {"", "with the values that are known it fails, so the build must have others"};
  } catch (const Error& error) {
    stopped = {"", error.what(), error.kind() == Error::Kind::limit};
  }
  session.budget = shell.budget;
  const bool may_install = names_install(script.text) || contains(script.text, ".sh") || stage.steps.size() > steps;
  if (!stopped || (!stopped->past_limit && !may_install)) return;
  const std::string text = shown(script.text);
  const auto words = split_words(text);
  stopped->text = shorten(join({words.begin(), words.end()}, " "), kLongestOpaqueText);
  add_step(session, stage, {*stopped, script.locate(script.text.find_first_not_of(" \t"))});
}

std::vector<Pin> pins_in_script(const std::string& path, ParsedFiles& files) {
  const Config& config = files.config();
  const std::string text = lower(files.files().text(path));
  const auto named = [&](const std::string& variable) { return contains(text, variable); };
  const auto versioned = [&](const std::string& wheel) { return named(replace_all(wheel, "-", "_") + "_version"); };
  const auto is_named = [&](const auto& entry) {
    const Library& library = entry.second;
    return std::ranges::any_of(library.refs, named) || std::ranges::any_of(library.wheel_refs, named) ||
           std::ranges::any_of(library.companions, versioned);
  };
  if (std::ranges::none_of(config.libraries, is_named)) return {};
  std::vector<Pin> pins;
  std::set<Pin> seen;
  Disk disk(files.files());
  Shell(disk, {.assigned =
                   [&](std::string_view name, const PlacedText& value) {
                     const auto pin = variable_pin(name, value, config);
                     if (pin && seen.insert(*pin).second) pins.push_back(*pin);
                   }})
      .make_assignments(files.files().placed(path));
  return pins;
}

}  // namespace abibot
