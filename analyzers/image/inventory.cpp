#include "analyzers/image/inventory.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/image/file_role.hpp"
#include "analyzers/image/image_package.hpp"
#include "analyzers/image/python_layout.hpp"

namespace abibot {
namespace {

constexpr std::string_view kLoaderCache = "/etc/ld.so.cache";

/// The folders of ld.so.conf and of the files that it includes, in order.
std::vector<std::string> read_loader_settings(const ImageTree& tree) {
  std::vector<std::string> folders;
  std::set<std::string> seen;
  const std::function<void(const std::string&)> read = [&](const std::string& file) {
    constexpr std::size_t kMostFiles = 1000;
    if (seen.size() >= kMostFiles || !seen.insert(file).second) return;
    for (const auto line : split_lines(tree.text(file))) {
      const auto words = split_words(line.substr(0, line.find('#')));
      if (words.size() == 1 && words[0].starts_with('/')) {
        folders.push_back("/" + resolve_path({}, words[0].substr(0, words[0].find('='))).value_or(""));
      }
      for (std::size_t i = 1; i < words.size() && words[0] == "include"; ++i) {
        const auto pattern = resolve_path(folder_of(file), words[i]).value_or("");
        for (const auto& name : tree.list(folder_of(pattern))) {
          if (glob_match(base_name(pattern), name)) read(join_path(folder_of(pattern), name));
        }
      }
    }
  };
  read("etc/ld.so.conf");
  return folders;
}

/// A DT_RPATH of the interpreter, as conda's has, holds for everything that it loads.
std::vector<std::string> interpreter_folders(const ImageTree& tree, const ImagePackages& packages,
                                             const std::string& program) {
  const auto facts = program.empty() ? nullptr : packages.facts(program);
  if (!facts || !facts->rpath || facts->runpath) return {};
  const std::string origin = "/" + std::string(folder_of(*tree.resolve(program)));
  return absolute_folders(replace_all(replace_all(*facts->rpath, "${ORIGIN}", origin), "$ORIGIN", origin));
}

void add_search_paths(Image& image, const ImageTree& tree) {
  System& system = image.system;
  extend(system.library_path, folders_of_variable(image.env, "LD_LIBRARY_PATH"));
  system.default_folders = default_library_folders(system.machine);
  image.configured_folders = read_loader_settings(tree);
  for (const auto line : split_lines(tree.text(kLoaderCache))) {
    const auto words = split(line, ' ');
    if (words.size() == 3 && words[0] == system.machine) system.cache.emplace(words[1], words[2]);
  }
  const ImageFile* cache = tree.find(kLoaderCache);
  if (cache == nullptr || cache->kind != LayerFile::Kind::text) system.configured_folders = image.configured_folders;
  if (cache != nullptr && cache->kind == LayerFile::Kind::broken) {
    image.problems.push_back(
        unchecked_by(cache->problem(), {Subject::Kind::file, std::string(kLoaderCache)}, std::string(kLoaderCache)));
  }
}

void add_distributions(Image& image, const ImageTree& tree, const ImagePackages& packages, const PythonLayout& python) {
  std::set<std::string> names;
  const auto add = [&](const std::string& site, bool imported) {
    for (const auto& info : distributions_in(tree, site)) {
      try {
        Package package = packages.distribution(site, info);
        (imported && names.insert(package.name).second ? image.packages : image.hidden).push_back(std::move(package));
      } catch (const Error& error) {
        if (!imported) continue;
        const Subject subject{Subject::Kind::distribution, normalize_name(info.substr(0, info.find('-')))};
        image.problems.push_back(unchecked_by(error, subject, "/" + join_path(site, info)));
      }
    }
  };
  for (const auto& site : python.sites) add(site, true);
  for (const auto& site : python.other_sites) add(site, false);
  std::ranges::sort(image.packages, {}, &Package::name);
}

/// Where the loader finds a soname; empty if it does not.
std::string system_library(const System& system, const ImageTree& tree, const std::string& soname) {
  std::vector<std::string> paths;
  paths.reserve(system.library_path.size());
  for (const auto& folder : system.library_path) paths.push_back(join_path(folder, soname));
  if (system.cache.contains(soname)) paths.push_back(system.cache.at(soname));
  for (const auto* folders : {&system.configured_folders, &system.default_folders}) {
    for (const auto& folder : *folders) paths.push_back(join_path(folder, soname));
  }
  const auto found = std::ranges::find_if(paths, [&](const std::string& path) { return tree.find(path) != nullptr; });
  return found != paths.end() ? *found : "";
}

std::string newest_version_node(const std::shared_ptr<const ElfFacts>& facts, std::string_view prefix) {
  std::string newest;
  if (!facts) return newest;
  for (const auto& version : facts->versions) {
    const bool defined = version.library.empty() && version.name.starts_with(prefix);
    if (defined && strverscmp(version.name.c_str(), newest.c_str()) > 0) newest = version.name;
  }
  return newest;
}

/// `12.9` from `12.9.1`; empty unless the text starts with a number.
std::string major_and_minor(std::string_view text) {
  text = text.substr(0, text.find_first_not_of("0123456789."));
  return std::string(text.substr(0, text.find('.', text.find('.') + 1)));
}

/// By the toolkit that /usr/local/cuda leads to, else the environment, else the newest runtime library.
std::string cuda_version_of(const Image& image, const ImageTree& tree) {
  constexpr std::string_view kToolkit = "usr/local/cuda-";
  constexpr std::string_view kRuntime = "libcudart.so.";
  const auto toolkit = tree.resolve("usr/local/cuda").value_or("");
  if (toolkit.starts_with(kToolkit)) return major_and_minor(toolkit.substr(kToolkit.size()));
  if (image.env.contains("CUDA_VERSION")) return major_and_minor(image.env.at("CUDA_VERSION"));
  std::string newest;
  for (const auto& entry : tree.files()) {
    const auto name = base_name(entry.first);
    const auto version = name.starts_with(kRuntime) ? major_and_minor(name.substr(kRuntime.size())) : "";
    if (strverscmp(version.c_str(), newest.c_str()) > 0) newest = version;
  }
  return newest;
}

}  // namespace

Image take_inventory(const std::shared_ptr<const ImageContents>& contents, std::map<std::string, std::string> env,
                     const std::string& machine) {
  const ImageTree& tree = contents->tree;
  const ImagePackages packages(contents);
  const PythonLayout python = find_python(tree, env);

  Image image{.env = std::move(env), .python = python.version};
  image.interpreter = python.is_default ? "python3" : python.program;
  image.python_home = folder_of(folder_of(python.program));
  const bool in_conda = !image.python_home.empty() && tree.has_folder(image.python_home.substr(1) + "/conda-meta");
  if (in_conda || tree.find(image.python_home + "/pyvenv.cfg") != nullptr) image.prefix = image.python_home;
  for (const auto& [path, file] : tree.files()) {
    if (steers_installers(path)) image.settings.emplace("/" + path, tree.text(path));
  }
  add_distributions(image, tree, packages, python);
  image.development_files = [packages] { return packages.development_files(); };
  image.system.machine = machine;
  image.system.tree = packages.rest(image.packages);
  image.system.library_path = image.system.inherited_folders = interpreter_folders(tree, packages, python.program);
  add_search_paths(image, tree);

  const ImageFile* libc = tree.find(system_library(image.system, tree, "libc.so.6"));
  if (libc != nullptr && libc->kind == LayerFile::Kind::elf) image.glibc = libc->text;
  image.system.glibc = image.glibc;
  image.system.complete = libc != nullptr;
  image.libstdcxx =
      newest_version_node(packages.facts(system_library(image.system, tree, "libstdc++.so.6")), "GLIBCXX_3");
  image.system.cuda = image.cuda = cuda_version_of(image, tree);
  return image;
}

}  // namespace abibot
