#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/requirement_pin.hpp"
#include "bot/recipe/commands.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/requirements.hpp"
#include "bot/recipe/shell/tools.hpp"
#include "bot/recipe/sources.hpp"

namespace abibot {
namespace {

using PlacedWords = std::span<const PlacedText>;

Requested request_of(const Invocation& call, const InstallerSettings& settings, PlacedWords words,
                     const std::string& prefix) {
  RequirementList list(call, settings, prefix);
  for (const PlacedText& word : words) list.add_word(word);
  list.add_named_files();
  return std::move(list).finish();
}

void store_wheels(const Invocation& call, const std::string& folder, Requested contents) {
  const auto* built = contents.steps.empty() ? nullptr : std::get_if<BuildFromSource>(&contents.steps.front().action);
  const std::string name = built != nullptr ? built->name : contents.pins.empty() ? "" : contents.pins.front().name;
  const std::string here =
      is_unknown(call.shell.state.folder) ? "wheel" : std::string(base_name(call.shell.state.folder));
  const std::string stem = replace_all(name.empty() ? here : name, "-", "_");
  // The real name is not known. This one stays the same when other steps change, since opaque steps show it.
  const std::string file =
      fmt::format("{}-{}-py3-none-any.whl", stem, call.stage.disk.glob(absolute_path(folder, stem + "-*.whl")).size());
  add_artifact(call.session, call.stage.disk, absolute_path(folder, file),
               {.kind = BuildArtifact::Kind::wheels, .contents = std::move(contents)});
}

void uninstall(const Invocation& call, const InstallerSettings& settings, PlacedWords words,
               const std::string& prefix) {
  InstallerSettings named{settings.installer, settings.options};
  std::erase_if(named.options, [](const InstallerOption& option) { return option.name != "--requirement"; });
  const Requested requested = request_of(call, named, words, prefix);
  if (!call.command.certain || !requested.unknown.empty())
    return call.add_opaque("which packages it removes is not known", prefix);
  Uninstall step{prefix};
  for (const Pin& pin : requested.pins) add_once(step.names, pin.name);
  if (!step.names.empty()) call.add(std::move(step), prefix);
}

/// The prefix that `--prefix` or `--target` names. A folder on the PYTHONPATH adds to the Python that runs.
std::string destination_of(const Invocation& call, const std::vector<InstallerOption>& options,
                           const std::string& usual) {
  const std::string written = option_text(options, "--prefix") + option_text(options, "--target");
  if (written.empty()) return usual;
  const std::string folder = call.shell.absolute(written);
  if (folder.ends_with("-packages")) return environment_holding(call.stage, folder);
  const std::string python_path = call.shell.value("PYTHONPATH").text;
  return has(split(python_path, ':'), folder) ? usual : environment_to_fill(call, folder, "");
}

void configure_pip(const Invocation& call, const InstallerArguments& arguments) {
  const auto& words = arguments.operands;
  const auto dot = words.size() > 2 ? words[2].text.find('.') : std::string::npos;
  if (dot == std::string::npos || (words[1].text != "set" && words[1].text != "unset")) return;
  const std::string path = pip_config_file(call, arguments.options);
  PlacedText text = call.stage.disk.read(path).value_or(PlacedText());
  text.append(computed_at(fmt::format("\n[{}]\n{} = ", words[2].text.substr(0, dot), words[2].text.substr(dot + 1)),
                          call.command.location));
  add_line(text, words.size() > 3 ? words[3] : PlacedText());
  call.stage.disk.write(path, std::move(text));
}

ShellResult run_pip(const Invocation& call, const std::string& program, PlacedWords words) {
  const InstallerArguments arguments = parse_installer_arguments(words);
  const std::string verb = arguments.operands.empty() ? "" : arguments.operands[0].text;
  if (verb == "config") configure_pip(call, arguments);
  if (!has(std::array{"install", "uninstall", "wheel", "download"}, verb))
    return {verb == "show" ? Truth::maybe : Truth::yes};
  const std::string python = option_text(arguments.options, "--python");
  const std::string own = python.empty()                                      ? program
                          : is_versioned_program(base_name(python), "python") ? python
                                                                              : python + "/bin/python";
  return run_pip_verb(call, pip_settings(call, arguments.options), arguments.operands,
                      environment_of_program(call, own));
}

void make_environment(const Invocation& call, const std::string& program, PlacedWords words) {
  const InstallerArguments arguments = parse_installer_arguments(words);
  if (arguments.operands.empty()) return;
  std::string python =
      python_minor_in(has_option(arguments.options, "--python") ? option_text(arguments.options, "--python") : program);
  const std::string parent = environment_on_path(call.stage, call.shell.value("PATH").text, false);
  if (python.empty() && !parent.empty() && !contains(program, "/")) python = call.stage.environments.at(parent).python;
  call.stage.python.present = call.stage.python.present || parent.empty();
  const std::string prefix = call.shell.absolute(arguments.operands.back().text);
  // Running it again on an environment keeps what that holds.
  const bool exists =
      call.stage.environments.contains(prefix) || (call.stage.base != nullptr && call.stage.base->prefix == prefix);
  if (exists && !has_option(arguments.options, "--clear")) return;
  create_environment(call, {prefix, python, has_option(arguments.options, "--system-site-packages")});
}

std::string output_folder(const Invocation& call, PlacedWords words, const std::string& usual) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string option = words[i].text.substr(0, words[i].text.find('='));
    if (!has(std::array{"-d", "--dist-dir", "-o", "--out", "--outdir", "--out-dir"}, option)) continue;
    if (option != words[i].text) return call.shell.absolute(words[i].text.substr(option.size() + 1));
    if (i + 1 < words.size()) return call.shell.absolute(words[i + 1].text);
  }
  return usual;
}

void run_setup_script(const Invocation& call, const std::string& program, PlacedWords words) {
  const auto has_word = [&](std::string_view word) { return std::ranges::count(words, word, &PlacedText::text) > 0; };
  const std::string folder = absolute_path(call.shell.absolute(words[0].text), "..");
  if (has_word("install") || has_word("develop")) {
    const std::array operands = {computed_at("install", call.command.location),
                                 computed_at(folder, call.command.location)};
    run_pip_verb(call, pip_settings(call, {{"--no-build-isolation"}}), operands, environment_of_program(call, program));
  } else if (has_word("bdist_wheel")) {
    build_wheel(call, folder, output_folder(call, words, folder + "/dist"), true);
  } else {
    note_compilation(call, folder);
  }
}

std::optional<ShellResult> run_module(const Invocation& call, const std::string& program, const std::string& module,
                                      PlacedWords words) {
  if (module == "pip") return run_pip(call, program, words);
  if (module == "venv" || module == "virtualenv") {
    make_environment(call, program, words);
  } else if (module == "build") {
    const InstallerArguments arguments = parse_installer_arguments(words);
    const auto has_word = [&](std::string_view word) { return std::ranges::count(words, word, &PlacedText::text) > 0; };
    const std::string folder = call.shell.absolute(arguments.operands.empty() ? "." : arguments.operands.back().text);
    build_wheel(call, folder, output_folder(call, words, folder + "/dist"),
                has_word("--no-isolation") || has_word("-n"));
  } else if (has(std::array{"uv", "poetry", "pdm", "pipenv"}, module)) {
    std::vector<PlacedText> started = {computed_at(module, call.command.location)};
    extend(started, words);
    return ShellResult{call.shell.call(std::move(started))};
  } else if (module != "ensurepip") {
    return std::nullopt;
  }
  return ShellResult();
}

std::optional<ShellResult> run_python(const Invocation& call, const std::string& program, PlacedWords words) {
  for (; !words.empty() && words[0].text.size() > 1 && words[0].text[0] == '-'; words = words.subspan(1)) {
    const std::string& option = words[0].text;
    if (option == "-c") return std::nullopt;
    if (option == "-m" && words.size() > 1) return run_module(call, program, words[1].text, words.subspan(2));
    if (option.starts_with("-m")) return run_module(call, program, option.substr(2), words.subspan(1));
  }
  const std::string script =
      words.empty() || words[0].text == "-" ? call.command.input.value_or(PlacedText()).text : words[0].text;
  if (base_name(script) == "setup.py" && !words.empty()) {
    run_setup_script(call, program, words);
  } else if (contains(script, "get-pip") || contains(script, "get_pip")) {
    environment_of_program(call, program);
  } else {
    return std::nullopt;
  }
  return ShellResult();
}

}  // namespace

void build_wheel(const Invocation& call, const std::string& folder, const std::string& destination,
                 bool uses_installed) {
  InstallerSettings settings;
  if (uses_installed) settings.options.push_back({"--no-build-isolation"});
  Requested contents = request_of(call, settings, std::array{computed_at(folder, call.command.location)}, "");
  // An extra's requirements go along under a marker, as they do in the wheel's metadata.
  for (const Section& extra : read_project(call, folder).sections) {
    RequirementList list(call, settings, "");
    list.add_project(folder, {{extra.name}, {}, false}, false);
    for (Pin& pin : std::move(list).finish().pins) {
      pin.marker = both_markers(pin.marker, "extra == '" + extra.name + "'");
      contents.pins.push_back(std::move(pin));
    }
  }
  contents.options = {{"--no-deps"}};
  store_wheels(call, destination, std::move(contents));
}

ShellResult run_pip_verb(const Invocation& call, InstallerSettings settings, PlacedWords operands, std::string prefix) {
  const std::string& verb = operands[0].text;
  operands = operands.subspan(1);
  auto& options = settings.options;
  if (has_option(options, "--dry-run")) return {};
  if (verb == "uninstall") {
    uninstall(call, settings, operands, prefix);
  } else if (verb == "wheel" || verb == "download") {
    const std::string folder = call.shell.absolute(option_text(options, verb == "wheel" ? "--wheel-dir" : "--dest"));
    const bool one_project = operands.size() == 1 && has_option(options, "--no-deps") &&
                             call.stage.disk.is_folder(call.shell.absolute(operands[0].text)) &&
                             operands[0].text.find_first_of("./") != std::string::npos;
    if (one_project)
      build_wheel(call, call.shell.absolute(operands[0].text), folder, has_option(options, "--no-build-isolation"));
    if (!one_project) store_wheels(call, folder, request_of(call, settings, operands, prefix));
  } else {
    if (verb == "sync") {
      for (const PlacedText& file : std::exchange(operands, {})) options.push_back({"--requirement", file});
      extend(options, std::array{InstallerOption{"--no-deps"}, InstallerOption{"--exact"}});
    }
    prefix = destination_of(call, options, prefix);
    add_install(call, install_with(settings, prefix), request_of(call, settings, operands, prefix));
  }
  return {};
}

std::optional<ShellResult> run_python_command(const Invocation& call) {
  const std::string& program = call.command.words[0].text;
  const auto name = call.program();
  const PlacedWords words = PlacedWords(call.command.words).subspan(1);
  if (is_versioned_program(name, "pip")) return run_pip(call, program, words);
  if (is_versioned_program(name, "python")) return run_python(call, program, words);
  if (is_unknown(name) && words.size() > 1 && words[0].text == "-m") return run_python(call, "python", words);
  if (name == "virtualenv") {
    make_environment(call, "python", words);
  } else if (name == "maturin" && !words.empty() && words[0].text == "build") {
    build_wheel(call, call.shell.state.folder, output_folder(call, words, call.shell.absolute("target/wheels")), false);
  } else if ((program == "." || program == "source") && !words.empty() && words[0].text.ends_with("bin/activate")) {
    activate_environment(call, absolute_path(call.shell.absolute(words[0].text), "../.."), "VIRTUAL_ENV");
  } else if (program == "deactivate") {
    const std::string path = replace_all(call.shell.value("PATH").text, call.variable("VIRTUAL_ENV") + "/bin:", "");
    call.shell.set("PATH", computed_at(path, call.command.location));
    call.shell.state.variables["VIRTUAL_ENV"] = {};
  } else {
    return std::nullopt;
  }
  return ShellResult();
}

}  // namespace abibot
