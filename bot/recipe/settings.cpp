#include "bot/recipe/settings.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/projects.hpp"

namespace abibot {
namespace {

using Origin = InstallerOption::Origin;
using InstallerOptions = std::vector<InstallerOption>;

/// The variables, after their `PIP_` or `UV_`, through which an image decides what an install takes.
constexpr std::array kSteeringVariables = {
    "CONFIG_FILE", "CONSTRAINT",     "DEFAULT_INDEX", "EXCLUDE_NEWER", "EXTRA_INDEX_URL", "FIND_LINKS",
    "INDEX",       "INDEX_STRATEGY", "INDEX_URL",     "NO_BINARY",     "NO_CONFIG",       "NO_DEPS",
    "NO_INDEX",    "ONLY_BINARY",    "OVERRIDE",      "PRE",           "PRERELEASE",      "TORCH_BACKEND"};

InstallerOptions variable_options(const Invocation& call, std::string_view start) {
  InstallerOptions options;
  const ShellVariables& variables = call.shell.state.variables;
  for (auto entry = variables.lower_bound(start); entry != variables.end() && entry->first.starts_with(start);
       ++entry) {
    const auto& [name, variable] = *entry;
    if (!variable.exported && !variable.values.empty()) continue;
    const PlacedText value = call.shell.value(name);
    const bool inherited = !value.text.empty() && value.locate(0).file.empty();
    if (!inherited && has(kSteeringVariables, name.substr(start.size())))
      add_once(call.stage.overrides, name + "=" + shown(value.text));
    // `PIP_EXTRA_INDEX_URL="$PIP_EXTRA_INDEX_URL …"` adds to what the image may have, and that is known once it is
    // read.
    for (InstallerOption& option : options_of_setting(name.substr(start.size()), value, Origin::variable)) {
      if (option.value.text.empty() || !without_inherited(option.value.text).empty())
        options.push_back(std::move(option));
    }
  }
  return options;
}

/// Notes a file of the base image that the build has replaced or removed.
void note_replaced_file(const Invocation& call, const std::string& path) {
  const DiskFile file = call.stage.disk.find(path);
  const auto text = call.stage.disk.read(path);
  if (file.kind == DiskFile::Kind::absent || (text && text->locate(0).file != path))
    add_once(call.stage.overrides, path);
}

/// Appends `later`, and drops the earlier options of the same names.
void overrule(InstallerOptions& options, const InstallerOptions& later) {
  std::erase_if(options, [&](const InstallerOption& option) { return has_option(later, option.name); });
  extend(options, later);
}

std::string user_config_folder(const Invocation& call) {
  const std::string own = call.variable("XDG_CONFIG_HOME");
  return own.empty() ? absolute_path(call.variable("HOME"), ".config") : own;
}

std::string site_config_file(const Invocation& call) {
  const std::string prefix = environment_on_path(call.stage, call.shell.value("PATH").text, true);
  const bool in_image = call.stage.base != nullptr && !call.stage.base->prefix.empty();
  return (!prefix.empty() ? prefix : in_image ? call.stage.base->prefix : "/usr") + "/pip.conf";
}

std::string index_address(const PlacedText& value) {
  std::string text = value.text;
  // uv takes `NAME=URL` too.
  if (const auto sign = text.find('='); sign < text.find_first_of(":/")) text.erase(0, sign + 1);
  // A login that the build is given does not change which index it is.
  const auto host = text.find("://");
  const auto login = host == std::string::npos ? host : text.rfind('@', text.find('/', host + 3));
  if (login != std::string::npos && login > host && (value.gap || is_unknown(text.substr(0, login)))) {
    return shown(text.erase(host + 3, login - host - 2));
  }
  return shown(value.gap ? text + unknown_value("UNSET") : text);
}

void add_names(std::vector<std::string>& names, std::vector<std::string>& opposite, const std::string& list) {
  for (const auto item : split(list, ',')) {
    const std::string name = item.starts_with(':') ? std::string(item) : normalize_name(item);
    if (name.starts_with(':')) names.clear();
    if (name == ":all:") opposite.clear();
    std::erase(opposite, name);
    if (name != ":none:") add_once(names, name);
  }
}

void add_addresses(IndexOptions& index, Installer installer, const InstallerOptions& options) {
  if (installer == Installer::pip) {
    for (const auto& [name, value, origin] : options) {
      if (name == "--index-url" || name == "--index") index.index_url = index_address(value);
      // In a requirements file, the option starts the list of indexes anew.
      if (name == "--index-url" && origin == Origin::requirements) index.extra_index_urls.clear();
      if (name == "--extra-index-url") add_once(index.extra_index_urls, index_address(value));
    }
    return;
  }
  for (const auto& group :
       {std::vector{Origin::command, Origin::variable}, {Origin::configuration}, {Origin::requirements}}) {
    for (const auto* wanted : {"--index", "--extra-index-url", "--index-url"}) {
      for (const auto& [name, value, origin] : options) {
        if (name != wanted || !has(group, origin)) continue;
        if (name != "--index-url") add_once(index.extra_index_urls, index_address(value));
        if (name == "--index-url" && index.index_url.empty()) index.index_url = index_address(value);
      }
    }
  }
}

}  // namespace

std::string pip_config_file(const Invocation& call, const InstallerOptions& flags) {
  return has_option(flags, "--global") ? "/etc/pip.conf"
         : has_option(flags, "--site") ? site_config_file(call)
                                       : user_config_folder(call) + "/pip/pip.conf";
}

InstallerSettings pip_settings(const Invocation& call, const InstallerOptions& flags) {
  const bool isolated = has_option(flags, "--isolated");
  if (isolated) add_once(call.stage.overrides, "--isolated");
  const InstallerOptions variables = isolated ? InstallerOptions() : variable_options(call, "PIP_");
  const std::string named = option_text(variables, "--config-file");
  std::vector<std::string> paths = {"/etc/xdg/pip/pip.conf", "/etc/pip.conf"};
  if (!isolated && (named.empty() || !call.stage.disk.exists(call.shell.absolute(named)))) {
    extend(paths, std::array{absolute_path(call.variable("HOME"), ".pip/pip.conf"), pip_config_file(call, {})});
  }
  paths.push_back(site_config_file(call));
  if (!named.empty()) paths.push_back(call.shell.absolute(named));
  if (named == "/dev/null") paths.clear();

  PlacedText text;
  for (const std::string& path : paths) {
    note_replaced_file(call, path);
    text.append(call.stage.disk.read(path).value_or(PlacedText()));
    text.append("\n", {});
  }
  note_replaced_file(call, "/etc/pip/constraint.txt");
  InstallerSettings settings{Installer::pip, read_pip_conf(text)};
  overrule(settings.options, variables);
  extend(settings.options, flags);
  return settings;
}

InstallerSettings uv_settings(const Invocation& call, const InstallerOptions& flags, const std::string& folder,
                              bool pip) {
  InstallerOptions given = variable_options(call, "UV_");
  overrule(given, flags);
  std::vector<std::string> paths;
  std::optional<UvSettings> nearest;
  if (has_option(given, "--config-file")) {
    paths = {call.shell.absolute(option_text(given, "--config-file"))};
  } else if (!has_option(given, "--no-config")) {
    paths = {user_config_folder(call) + "/uv/uv.toml", "/etc/uv/uv.toml"};
    nearest = nearest_uv_settings(call, folder);
  }
  if (paths.size() < 2) add_once(call.stage.overrides, "--no-config");

  // Nearest first. Lists add up, and of other settings the nearest holds.
  std::vector<UvSettings> files;
  if (nearest) files.push_back(*nearest);
  for (const std::string& path : paths) {
    note_replaced_file(call, path);
    if (const auto file = call.read(path, *format_named("uv.toml")); file != nullptr && file->uv)
      files.push_back(*file->uv);
  }
  InstallerSettings settings{Installer::uv};
  for (UvSettings& file : files) {
    if (pip) overrule(file.options, file.pip_options);
    std::erase_if(file.options, [&](const InstallerOption& option) {
      return !has(std::array{"--index", "--extra-index-url", "--find-links"}, option.name) &&
             has_option(settings.options, option.name);
    });
    extend(settings.options, file.options);
    extend(settings.pins, file.pins);
  }
  extend(settings.options, given);
  return settings;
}

IndexOptions index_options(Installer installer, const InstallerOptions& options) {
  IndexOptions index;
  add_addresses(index, installer, options);
  for (const auto& [name, value, origin] : options) {
    if (name == "--find-links") add_once(index.find_links, index_address(value));
    if (name == "--only-binary" || name == "--no-build-package")
      add_names(index.only_binary, index.no_binary, value.text);
    if (name == "--no-binary" || name == "--no-binary-package")
      add_names(index.no_binary, index.only_binary, value.text);
    if (name == "--no-build") add_names(index.only_binary, index.no_binary, ":all:");
  }
  index.no_index = has_option(options, "--no-index");
  index.pre = has_option(options, "--pre") || option_text(options, "--prerelease") == "allow";
  index.prefer_binary = has_option(options, "--prefer-binary");
  // A span such as `P3D` or `1 week` has no fixed meaning.
  const std::string newest = option_text(options, "--exclude-newer");
  if (newest.size() >= 10 && newest[4] == '-' && parse_unsigned(newest.substr(0, 4))) index.exclude_newer = newest;
  if (installer == Installer::pip) return index;

  const std::string strategy = option_text(options, "--index-strategy");
  index.strategy = strategy == "unsafe-best-match"                                      ? IndexStrategy::best_match
                   : strategy == "unsafe-first-match" || strategy == "unsafe-any-match" ? IndexStrategy::first_match
                                                                                        : IndexStrategy::first_index;
  // A build sees no GPU, so `auto` finds none.
  const std::string backend = option_text(options, "--torch-backend");
  index.torch_backend = backend == "auto" ? "cpu" : shown(backend);
  return index;
}

}  // namespace abibot
