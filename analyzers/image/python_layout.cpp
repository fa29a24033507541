#include "analyzers/image/python_layout.hpp"

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

using ImageVariables = std::map<std::string, std::string>;

/// What Docker sets for an image that has no PATH.
constexpr std::string_view kDefaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

bool describes_distribution(std::string_view name) {
  return name.ends_with(".dist-info") || name.ends_with(".egg-info");
}

/// `3.12` from a path with `python3.12` in it.
std::string version_in_path(std::string_view path) {
  const auto at = path.rfind("python3.");
  if (at == std::string_view::npos) return {};
  const auto version = path.substr(at + 6);
  return std::string(version.substr(0, version.find_first_not_of("0123456789", 2)));
}

std::string venv_setting(std::string_view settings, std::string_view key) {
  for (const auto line : split_lines(settings)) {
    const auto equals = line.find('=');
    if (equals != std::string_view::npos && lower(trim(line.substr(0, equals))) == key) {
      return std::string(trim(line.substr(equals + 1)));
    }
  }
  return {};
}

std::string prefix_of(std::string_view program) {
  return std::string(folder_of(folder_of(program)));
}

/// The version by the program's real name, else by the newest `lib/python3.N` beside it.
std::string python_version_of(const ImageTree& tree, const std::string& program) {
  std::string version = version_in_path(base_name(tree.resolve(program).value_or("")));
  if (!version.empty()) return version;
  for (const auto& name : tree.list(prefix_of(program) + "/lib")) {
    const auto found = version_in_path(name);
    if (std::pair(found.size(), found) > std::pair(version.size(), version)) version = found;
  }
  return version;
}

/// The folders of Debian, Red Hat and an unpatched CPython together; no image has two kinds under one prefix.
std::vector<std::string> sites_of_prefix(const std::string& prefix, const std::string& version) {
  std::vector<std::string> sites;
  for (const auto* lib : {"/local/lib", "/local/lib64", "/lib", "/lib64"}) {
    for (const auto& python : {version, version + "t", std::string("3")}) {
      for (const auto* site : {"/site-packages", "/dist-packages"}) {
        sites.push_back(prefix + lib + "/python" + python + site);
      }
    }
  }
  return sites;
}

std::vector<std::string> search_path_of(const ImageTree& tree, const ImageVariables& env, const PythonLayout& python) {
  auto folders = folders_of_variable(env, "PYTHONPATH");
  const std::string venv = prefix_of(python.program);
  const bool in_venv = tree.find(venv + "/pyvenv.cfg") != nullptr;
  const auto settings = tree.text(venv + "/pyvenv.cfg");
  if (in_venv) extend(folders, sites_of_prefix(venv, python.version));
  if (in_venv && lower(venv_setting(settings, "include-system-site-packages")) != "true") return folders;
  const auto home = folders_of_variable(env, "HOME");
  extend(folders, sites_of_prefix((home.empty() ? "/root" : home.front()) + "/.local", python.version));
  const auto base = venv_setting(settings, "home");
  const auto real = base.empty() ? tree.resolve(python.program).value_or("") : base + "/python3";
  extend(folders, sites_of_prefix(prefix_of(real), python.version));
  return folders;
}

/// Keeps the folders that hold distributions, each followed by those that its .pth files add.
void add_sites(const ImageTree& tree, const std::vector<std::string>& folders, PythonLayout& python) {
  const auto add = [&](const std::string& folder) {
    const auto site = tree.resolve(folder);
    if (site && !has(python.sites, *site) && !distributions_in(tree, *site).empty()) python.sites.push_back(*site);
  };
  for (const auto& folder : folders) {
    add(folder);
    for (const auto& name : tree.list(folder)) {
      if (!name.ends_with(".pth")) continue;
      for (const auto line : split_lines(tree.text(join_path(folder, name)))) {
        if (!trim(line).empty()) add(join_path(line.starts_with('/') ? "" : folder, trim(line)));
      }
    }
  }
}

PythonLayout python_on_path(const ImageTree& tree, ImageVariables env) {
  env.try_emplace("PATH", kDefaultPath);
  for (const std::string name : {"python3", "python"}) {
    for (const auto& folder : folders_of_variable(env, "PATH")) {
      const std::string program = join_path(folder, name);
      if (tree.find(program) == nullptr) continue;
      PythonLayout python{program, name == "python3", python_version_of(tree, program)};
      add_sites(tree, search_path_of(tree, env, python), python);
      return python;
    }
  }
  return {};
}

/// Each site-packages folder, with the number of its distributions. Package caches are no environments.
std::map<std::string, std::size_t> all_sites(const ImageTree& tree) {
  std::map<std::string, std::size_t> sites;
  for (const auto& entry : tree.files()) {
    const auto info = folder_of(entry.first);
    const auto site = folder_of(info);
    const bool metadata = entry.first.ends_with("/METADATA") || entry.first.ends_with("/PKG-INFO");
    const bool cached = contains(site, "/pkgs/") || contains(site, "/.cache/");
    if (metadata && describes_distribution(info) && site.ends_with("-packages") && !cached) ++sites[std::string(site)];
  }
  return sites;
}

}  // namespace

std::vector<std::string> folders_of_variable(const ImageVariables& env, const std::string& name) {
  return absolute_folders(env.contains(name) ? env.at(name) : "");
}

std::vector<std::string> absolute_folders(std::string_view list) {
  std::vector<std::string> folders;
  for (const auto folder : split(list, ':')) {
    if (folder.starts_with('/')) folders.push_back("/" + resolve_path({}, folder).value_or(""));
  }
  return folders;
}

std::vector<std::string> distributions_in(const ImageTree& tree, const std::string& folder) {
  auto names = tree.list(folder);
  std::erase_if(names, [](const std::string& name) { return !describes_distribution(name); });
  return names;
}

PythonLayout find_python(const ImageTree& tree, const ImageVariables& env) {
  PythonLayout python = python_on_path(tree, env);
  const auto sites = all_sites(tree);
  if (python.sites.empty() && !sites.empty()) {
    const std::string site = std::ranges::max_element(sites, {}, [](const auto& entry) { return entry.second; })->first;
    const std::string program = "/" + join_path(prefix_of(folder_of(site)), "bin/python3");
    if (const auto version = version_in_path(site); !version.empty()) python.version = version;
    if (program != python.program && tree.find(program) != nullptr) python = {program, false, python.version};
    add_sites(tree, {site}, python);
  }
  for (const auto& entry : sites) {
    if (!has(python.sites, entry.first)) python.other_sites.push_back(entry.first);
  }
  return python;
}

}  // namespace abibot
