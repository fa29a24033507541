#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/commands.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/sync.hpp"

namespace abibot {
namespace {

/// A command's options and operands, given the options that take a value.
struct ManagerArguments {
  std::multimap<std::string, std::string> options;
  std::vector<PlacedText> operands;

  ManagerArguments(const std::vector<PlacedText>& words, std::initializer_list<std::string_view> valued) {
    for (std::size_t i = 1; i < words.size(); ++i) {
      const std::string& word = words[i].text;
      const auto sign = word.find('=');
      // What follows the program that `run` starts is that program's.
      if (!word.starts_with('-') || (operands.size() > 1 && operands[0].text == "run")) {
        operands.push_back(words[i]);
      } else if (sign != std::string::npos) {
        options.emplace(word.substr(0, sign), word.substr(sign + 1));
      } else {
        options.emplace(word, has(valued, word) && i + 1 < words.size() ? words[++i].text : "");
      }
    }
  }

  std::vector<std::string> values(std::initializer_list<std::string_view> names) const {
    std::vector<std::string> found;
    for (const auto& [name, value] : options) {
      const std::string spaced = replace_all(value, ",", " ");
      if (has(names, name)) extend(found, split_words(spaced));
    }
    return found;
  }
};

ShellResult run_within(const Invocation& call, const std::string& prefix, const ManagerArguments& arguments) {
  const ShellState outer = call.shell.state;
  if (!prefix.empty()) activate_environment(call, prefix, "CONDA_PREFIX");
  const Truth status = arguments.operands.size() < 2
                           ? Truth::yes
                           : call.shell.call({arguments.operands.begin() + 1, arguments.operands.end()});
  call.shell.state = outer;
  return {status};
}

ShellResult run_conda(const Invocation& call) {
  const ManagerArguments arguments(
      call.command.words, {"-n", "--name", "-p", "--prefix", "-c", "--channel", "-f", "--file", "-r", "--root-prefix"});
  if (arguments.operands.empty()) return {};
  const bool by_file = arguments.operands[0].text == "env" && arguments.operands.size() > 1;
  const std::string& verb = arguments.operands[by_file ? 1 : 0].text;
  auto names = arguments.values({"-n", "--name", "-p", "--prefix"});
  if (verb == "activate" && arguments.operands.size() > 1) names = {arguments.operands[1].text};
  std::string prefix = environment_holding(call.stage, call.variable("CONDA_PREFIX"));
  // Where conda itself lies is often unknown, so a named environment is known by its name.
  if (!names.empty())
    prefix = names[0] == "base"        ? ""
             : contains(names[0], "/") ? call.shell.absolute(names[0])
                                       : "/opt/conda/envs/" + names[0];
  if (verb == "run") return run_within(call, prefix, arguments);
  if (verb == "activate" && !prefix.empty()) activate_environment(call, prefix, "CONDA_PREFIX");
  if (verb != "create" && verb != "install" && !(by_file && verb == "update")) return {};

  std::string python;
  bool only_python = !by_file && arguments.values({"-f", "--file"}).empty();
  for (const PlacedText& package : std::span(arguments.operands).subspan(1)) {
    const std::string name = package.text.substr(0, package.text.find_first_of("=<>"));
    if (name == "python") python = python_minor_in(package.text);
    only_python =
        only_python &&
        has(std::array{"python", "pip", "setuptools", "wheel", "conda", "mamba", "cmake", "ninja", "git"}, name);
  }
  if (verb == "create" && !prefix.empty()) create_environment(call, {prefix, python});
  if (!call.stage.environments.contains(prefix)) prefix.clear();
  if (prefix.empty() && !python.empty()) call.stage.python.chosen = python;
  if (!only_python) call.add_opaque("conda's packages are not read", prefix);
  return {};
}

ProjectSync manager_selection(const Invocation& call, const ManagerArguments& arguments, const std::string& folder) {
  const auto flag = [&](const char* name) { return arguments.options.contains(name); };
  const FilePins project = read_project(call, folder);
  ProjectSync sync{.folders = {folder},
                   .builds_projects = !flag("--no-root") && !flag("--no-self") && call.program() != "pipenv"};
  auto asked = arguments.values({"-E", "--extras", "--with", "--only", "-G", "--group", "--categories"});
  for (std::string& name : asked) name = normalize_name(name);
  for (const Section& extra : project.sections) {
    if (has(asked, extra.name) || has(asked, ":all") || flag("--all-extras")) sync.parts.extras.push_back(extra.name);
  }
  const bool usual_groups = call.program() == "pipenv"
                                ? flag("--dev")
                                : !flag("--only") && !flag("--no-dev") && !flag("--prod") && !flag("--production");
  for (const Section& group : project.groups) {
    if ((usual_groups || has(asked, group.name)) && !has(arguments.values({"--without"}), group.name))
      sync.parts.groups.push_back(group.name);
  }
  return sync;
}

/// Each makes an environment of its own unless one is active or it is told not to. As the image runs the project in
/// whichever it is, that one is taken to be the environment on the PATH.
ShellResult run_project_manager(const Invocation& call) {
  const ManagerArguments arguments(call.command.words, {"-E", "--extras", "--with", "--without", "--only", "-G",
                                                        "--group", "--categories", "-C", "--directory", "--python"});
  const std::string verb = arguments.operands.empty() ? "" : arguments.operands[0].text;
  if (verb == "run") return run_within(call, "", arguments);
  const auto named = arguments.values({"-C", "--directory"});
  const std::string folder = call.shell.absolute(named.empty() ? "." : named[0]);
  if (verb == "build") build_wheel(call, folder, folder + "/dist", false);
  if (verb == "add" || (verb == "install" && arguments.operands.size() > 1)) {
    call.add_opaque("what it adds to the project is not worked out");
  } else if (verb == "install" || verb == "sync") {
    Install install{.prefix = environment_on_path(call.stage, call.shell.value("PATH").text, false)};
    const bool in_project =
        call.program() == "pdm" ||
        !(call.variable("POETRY_VIRTUALENVS_IN_PROJECT") + call.variable("PIPENV_VENV_IN_PROJECT")).empty();
    if (install.prefix.empty() && in_project)
      install.prefix = environment_to_fill(call, absolute_path(folder, ".venv"), "");
    Requested requested = request_sync(call, {}, manager_selection(call, arguments, folder), install);
    add_install(call, std::move(install), std::move(requested));
  }
  return {};
}

}  // namespace

std::optional<ShellResult> run_manager_command(const Invocation& call) {
  const auto name = call.program();
  if (name == "conda" || name == "mamba" || name == "micromamba") return run_conda(call);
  if (name == "poetry" || name == "pdm" || name == "pipenv") return run_project_manager(call);
  return std::nullopt;
}

}  // namespace abibot
