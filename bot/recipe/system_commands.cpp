#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/commands.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/shell/tools.hpp"

namespace abibot {
namespace {

constexpr std::array kPackageManagers = {"apt-get", "apt",      "apt-fast", "aptitude", "yum",
                                         "dnf",     "microdnf", "tdnf",     "zypper",   "apk"};

void note_python_package(SystemPython& python, const std::string& package) {
  const std::string name = package.substr(0, package.find('='));
  if (!name.starts_with("python3") && name != "python-is-python3") return;
  python.present = true;
  const std::string minor = name.starts_with("python3.") ? python_minor_in(name) : "";
  python.from_distribution = python.from_distribution || minor.empty();
  if (!minor.empty()) python.packaged = minor;
}

void install_system_packages(const Invocation& call, std::span<const PlacedText> packages) {
  AddSystemPackages step;
  for (const PlacedText& package : packages) {
    note_python_package(call.stage.python, package.text);
    if (!package.text.empty()) step.names.push_back(shown(package.text));
  }
  if (!step.names.empty()) call.add(std::move(step));
}

/// Follows `ldconfig [FOLDER...]`, which reads the files below /etc/ld.so.conf.d as they are then.
void refresh_loader_cache(const Invocation& call) {
  const ToolArguments arguments(call.command.words, "");
  if (!arguments.only("v")) return;
  auto& folders = call.stage.ldconfig ? *call.stage.ldconfig : call.stage.ldconfig.emplace();
  auto paths = call.stage.disk.glob("/etc/ld.so.conf.d/*.conf");
  paths.emplace_back("/etc/ld.so.conf");
  for (const std::string& path : paths) {
    const std::string text = shown(call.stage.disk.read(path).value_or(PlacedText()).text);
    for (const auto line : split_lines(text)) {
      if (trim(line).starts_with('/') || trim(line).starts_with('$')) add_once(folders, trim(line));
    }
  }
  for (const PlacedText& folder : arguments.operands) add_once(folders, shown(folder.text));
}

/// `update-alternatives` or `ln` with both a plain name of Python and a versioned one makes that the default.
void note_default_python(const Invocation& call) {
  std::string minor;
  bool plain = false;
  for (const PlacedText& word : call.command.words) {
    const auto name = base_name(word.text);
    plain = plain || name == "python" || name == "python3";
    if (is_versioned_program(name, "python") && !python_minor_in(name).empty()) minor = python_minor_in(name);
  }
  if (plain && !minor.empty()) call.stage.python.chosen = minor;
}

/// `command -v` and `which` of the programs that decide how a script installs.
std::optional<ShellResult> find_program(const Invocation& call) {
  const PlacedText& name = call.command.words.back();
  const bool is_python = is_versioned_program(name.text, "python") || is_versioned_program(name.text, "pip");
  if (!is_python) return std::nullopt;
  const std::string prefix = environment_on_path(call.stage, call.shell.value("PATH").text, false);
  ShellResult result{python_minor_in(name.text).empty() ? Truth::yes : Truth::maybe, PlacedText()};
  add_line(*result.output,
           computed_at((prefix.empty() ? "/usr" : prefix) + "/bin/" + name.text, call.command.location));
  return result;
}

/// Notes an edit of a file through which the base image steers installs.
void note_edited_settings(const Invocation& call) {
  const auto is_image_setting = [&](const PlacedText& word) {
    const std::string path = call.shell.absolute(word.text);
    const auto name = base_name(path);
    const bool steers = name.starts_with("constraint") || name == "pip.conf" || name == "uv.toml";
    return steers && call.stage.disk.find(path).kind == DiskFile::Kind::unknown;
  };
  if (std::ranges::any_of(call.command.words, is_image_setting)) add_once(call.stage.overrides, call.text());
}

}  // namespace

std::optional<ShellResult> run_system_command(const Invocation& call) {
  const auto name = call.program();
  if (name == "ln" || name.ends_with("alternatives")) note_default_python(call);
  if (name == "rm" || name == "sed" || name == "mv") note_edited_settings(call);
  const ToolArguments arguments(call.command.words, has(kPackageManagers, name) ? "otcx" : "");
  const std::span operands(arguments.operands);
  if (name == "which" || (name == "command" && arguments.has('v'))) return find_program(call);
  if (name == "ldconfig") {
    refresh_loader_cache(call);
  } else if (has(kPackageManagers, name)) {
    const auto verb = std::ranges::find_if(operands, [](const PlacedText& word) {
      return has(std::array{"install", "add", "in", "groupinstall", "localinstall", "reinstall", "build-dep"},
                 word.text);
    });
    if (verb != operands.end()) install_system_packages(call, {verb + 1, operands.end()});
  } else if ((name == "dpkg" || name == "rpm") && !arguments.has('q') &&
             (arguments.has('i') || arguments.has('U') || contains(call.text(), "--install"))) {
    install_system_packages(call, operands);
  } else {
    return std::nullopt;
  }
  return ShellResult();
}

}  // namespace abibot
