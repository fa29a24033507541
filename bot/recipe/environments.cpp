#include "bot/recipe/environments.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/projects.hpp"
#include "bot/recipe/recipe.hpp"
#include "bot/version/marker.hpp"
#include "bot/version/specifier.hpp"

namespace abibot {
namespace {

struct DistributionPython {
  /// As a tag spells it without its punctuation, and the release's code name.
  std::string_view release;
  std::string_view code_name;
  std::string_view python;
};

constexpr std::array kDistributionPythons = {
    DistributionPython{"ubuntu1804", "bionic", "3.6"},    DistributionPython{"ubuntu2004", "focal", "3.8"},
    DistributionPython{"ubuntu2204", "jammy", "3.10"},    DistributionPython{"ubuntu2404", "noble", "3.12"},
    DistributionPython{"ubuntu2504", "plucky", "3.13"},   DistributionPython{"ubuntu2510", "questing", "3.13"},
    DistributionPython{"ubuntu2604", "resolute", "3.14"}, DistributionPython{"debian11", "bullseye", "3.9"},
    DistributionPython{"debian12", "bookworm", "3.11"},   DistributionPython{"debian13", "trixie", "3.13"},
    DistributionPython{"ubi8", "ootpa", "3.6"},           DistributionPython{"ubi9", "rockylinux9", "3.9"}};

std::string distribution_python(const BuildStage& stage) {
  const auto release = stage.disk.read("/etc/os-release");
  for (std::string clue :
       {release ? lower(release->text) : "", stage.image ? lower(image_reference(*stage.image)) : ""}) {
    std::erase_if(clue, [](char c) { return c == '.' || c == ':' || c == '-' || c == '_' || c == ' '; });
    for (const DistributionPython& entry : kDistributionPythons) {
      if (contains(clue, entry.release) || contains(clue, entry.code_name)) return std::string(entry.python);
    }
  }
  return {};
}

/// From `python:3.11-slim`, or a tag that has `py3.11` or `python3.11`.
std::string python_in_reference(const Pin& image) {
  if (base_name(image.name) == "python") return python_minor_in(image.text);
  const auto at = std::min(image.text.find("py3."), image.text.find("python3."));
  return at == std::string::npos ? "" : python_minor_in(image.text.substr(at));
}

bool has_system_python(const BuildStage& stage) {
  return stage.python.present || (stage.base != nullptr && !stage.base->python.empty());
}

/// The environment that the build has made at exactly this folder. That of conda is known by its name alone.
std::optional<std::string> environment_at(const BuildStage& stage, const std::string& folder) {
  if (stage.environments.contains(folder)) return folder;
  const std::string named = "/opt/conda/envs/" + std::string(base_name(folder));
  return base_name(folder_of(folder)) == "envs" && stage.environments.contains(named) ? std::optional(named)
                                                                                      : std::nullopt;
}

bool is_system_prefix(const BuildStage& stage, const std::string& folder) {
  return has(std::array{"/", "/usr", "/usr/local", "/opt/conda"}, folder) || base_name(folder) == ".local" ||
         (stage.base != nullptr && stage.base->prefix == folder);
}

/// The environment at a folder that a command uses. One that the build has not made is the image's: its usual one,
/// unless the image was read and has that elsewhere.
std::string existing_environment(BuildStage& stage, const std::string& folder) {
  if (const auto prefix = environment_at(stage, folder)) return *prefix;
  if (stage.base == nullptr || stage.base->python.empty() || is_unknown(folder) || is_system_prefix(stage, folder))
    return {};
  stage.environments[folder] = {};
  return folder;
}

bool allows_python(const std::string& requires_python, const std::string& python) {
  try {
    return overlap(parse_specifier(requires_python), parse_specifier("==" + python + ".*"));
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

std::string python_minor_in(std::string_view word) {
  const auto name = base_name(word);
  const auto start = name.find("3.");
  if (start == std::string_view::npos || name.find_first_of("<>") != std::string_view::npos) return {};
  const auto minor = name.substr(start + 2, name.find_first_not_of("0123456789", start + 2) - start - 2);
  return minor.empty() || minor.size() > 2 ? "" : "3." + std::string(minor);
}

std::string python_of_version_file(std::string_view text) {
  for (const std::string_view line : split_lines(text)) {
    if (!trim(line).empty() && !trim(line).starts_with('#')) return python_minor_in(trim(line));
  }
  return {};
}

bool is_versioned_program(std::string_view name, std::string_view stem) {
  return name.starts_with(stem) && name.find_first_not_of("0123456789.", stem.size()) == std::string_view::npos;
}

std::string python_for(std::string_view requires_python) {
  const std::uint64_t usual = parse_python_version(MarkerEnvironment().python)->release.at(1);
  for (std::uint64_t distance = 0; distance <= usual; ++distance) {
    for (const std::uint64_t minor : {usual + distance, usual - distance}) {
      const std::string python = "3." + std::to_string(minor);
      if (allows_python(std::string(requires_python), python)) return distance == 0 ? "" : python;
    }
  }
  return {};
}

std::string system_python(const BuildStage& stage) {
  const SystemPython& python = stage.python;
  if (!python.chosen.empty()) return python.chosen;
  if (stage.base != nullptr && !stage.base->python.empty()) return {};
  if (stage.base == nullptr && stage.image) {
    if (auto tagged = python_in_reference(*stage.image); !tagged.empty()) return tagged;
  }
  const std::string usual = python.from_distribution ? distribution_python(stage) : "";
  return usual.empty() ? python.packaged : usual;
}

std::string python_in(const BuildStage& stage, const std::string& prefix) {
  const auto found = stage.environments.find(prefix);
  for (const std::string& python : {found == stage.environments.end() ? "" : found->second.python, system_python(stage),
                                    stage.base == nullptr ? "" : stage.base->python}) {
    if (!python.empty()) return python;
  }
  return MarkerEnvironment().python;
}

std::string environment_holding(const BuildStage& stage, const std::string& path) {
  for (std::string_view folder = path; !folder.empty(); folder = folder_of(folder)) {
    if (const auto prefix = environment_at(stage, std::string(folder))) return *prefix;
  }
  return {};
}

std::string environment_on_path(const BuildStage& stage, std::string_view path, bool pip) {
  for (const auto entry : split(path, ':')) {
    const std::string folder = absolute_path(stage.folder, entry);
    const auto prefix =
        base_name(folder) == "bin" ? environment_at(stage, std::string(folder_of(folder))) : std::nullopt;
    if (prefix && (!pip || stage.environments.at(*prefix).has_pip)) return *prefix;
    const bool is_system = entry == unknown_value("PATH") || entry == "/usr/bin" || entry == "/usr/local/bin";
    if (is_system && has_system_python(stage)) break;
  }
  return {};
}

std::string environment_of_program(const Invocation& call, const std::string& program) {
  BuildStage& stage = call.stage;
  const std::string minor = python_minor_in(program);
  std::string prefix;
  if (contains(program, "/")) {
    const std::string folder = absolute_path(call.shell.absolute(program), "../..");
    prefix = existing_environment(stage, folder);
  } else {
    prefix = environment_on_path(stage, call.shell.value("PATH").text, program.starts_with("pip"));
    if (!minor.empty() && !prefix.empty() &&
        !has(std::array{std::string(), minor}, stage.environments.at(prefix).python))
      prefix.clear();
  }
  if (prefix.empty()) stage.python.present = true;
  if (prefix.empty() && !minor.empty()) stage.python.chosen = minor;
  return prefix;
}

std::string environment_for_uv(const Invocation& call, const std::vector<InstallerOption>& options) {
  BuildStage& stage = call.stage;
  const std::string python = option_text(options, "--python");
  if (contains(python, "/")) {
    const auto prefix = environment_at(stage, call.shell.absolute(python));
    return prefix                                              ? *prefix
           : is_versioned_program(base_name(python), "python") ? environment_of_program(call, python)
                                                               : "";
  }
  if (!has_option(options, "--system")) {
    for (const auto* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
      if (const std::string active = call.variable(name); !active.empty())
        return existing_environment(stage, call.shell.absolute(active));
    }
    for (const std::string& folder : folders_up_from(call.shell.state.folder)) {
      if (const auto prefix = environment_at(stage, absolute_path(folder, ".venv"))) return *prefix;
    }
    if (auto prefix = environment_on_path(stage, call.shell.value("PATH").text, false); !prefix.empty()) return prefix;
  }
  if (const std::string minor = python_minor_in(python); !minor.empty()) stage.python.chosen = minor;
  return {};
}

std::string environment_to_fill(const Invocation& call, const std::string& folder, const std::string& python) {
  if (const auto prefix = environment_at(call.stage, folder)) return *prefix;
  if (is_system_prefix(call.stage, folder)) return {};
  create_environment(call, {folder, python}, false);
  return folder;
}

std::string python_for_uv(const Invocation& call, const std::vector<InstallerOption>& options,
                          const std::string& folder) {
  if (has_option(options, "--python")) return python_minor_in(option_text(options, "--python"));
  for (const std::string& above : folders_up_from(folder)) {
    if (const auto text = call.stage.disk.read(absolute_path(above, ".python-version")))
      return python_of_version_file(text->text);
  }
  const std::string& managed = call.stage.python.managed;
  const auto project = read_project(call, folder).project;
  if (!project || allows_python(project->requires_python, managed.empty() ? python_in(call.stage, "") : managed))
    return managed;
  const std::string nearest = python_for(project->requires_python);
  return nearest.empty() ? MarkerEnvironment().python : nearest;
}

void create_environment(const Invocation& call, CreateEnvironment environment, bool has_pip) {
  const std::string prefix = environment.prefix;
  call.stage.environments[prefix] = {environment.python, has_pip};
  for (const auto* name : {"bin/activate", "bin/python", "bin/python3", "pyvenv.cfg"}) {
    call.stage.disk.write(absolute_path(prefix, name), {});
  }
  call.add(std::move(environment), prefix);
}

void activate_environment(const Invocation& call, const std::string& prefix, const std::string& variable) {
  existing_environment(call.stage, prefix);
  PlacedText path = computed_at(prefix + "/bin:", call.command.location);
  path.append(call.shell.value("PATH"));
  call.shell.set("PATH", std::move(path));
  call.shell.set(variable, computed_at(prefix, call.command.location));
}

}  // namespace abibot
