#include "bot/environment/copied.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// The path from the tree's root with every link followed; empty if the links form a loop.
std::string real_path_in(const PackageFiles& tree, std::string_view path) {
  constexpr int kMostLinks = 40;
  std::string rest = resolve_path({}, path).value_or("");
  for (int links = 0; links < kMostLinks; ++links) {
    auto link = tree.end();
    for (std::size_t end = 0; link == tree.end() && end < rest.size();) {
      end = std::min(rest.find('/', end + 1), rest.size());
      const auto found = tree.find(std::string_view(rest).substr(0, end));
      if (found != tree.end() && !found->second.link.empty()) link = found;
    }
    if (link == tree.end()) return rest;
    const std::string& target = link->second.link;
    rest = resolve_path(target.starts_with('/') ? "" : folder_of(link->first), target + rest.substr(link->first.size()))
               .value_or("");
  }
  return {};
}

std::string path_in(std::string_view folder, std::string_view name) {
  return (folder.empty() ? "" : std::string(folder) + "/") + std::string(name);
}

/// For each path that the copy fills, the path in the source's tree. A link that is named itself is followed, as Docker
/// does; those in a folder stay links.
std::map<std::string, std::string> copied_members(const StageCopy& copy, const PackageFiles& from,
                                                  const PackageFiles& onto) {
  const std::string parent = real_path_in(from, folder_of(copy.source));
  const auto below = [&](const std::string& folder) {
    return std::ranges::subrange(from.lower_bound(path_in(folder, "")),
                                 folder.empty() ? from.end() : from.lower_bound(folder + "0"));
  };
  Names names;
  for (const auto& [path, file] : below(parent)) {
    const auto inner = std::string_view(path).substr(path_in(parent, "").size());
    if (const auto name = inner.substr(0, inner.find('/')); glob_match(base_name(copy.source), name))
      names.emplace(name);
  }
  const bool into = copy.destination.ends_with('/') || copy.source.find_first_of("*?") != std::string::npos;
  std::map<std::string, std::string> members;
  const auto add = [&](const std::string& path, const std::string& source) {
    members[path_in(real_path_in(onto, folder_of(path)), base_name(path))] = source;
  };
  for (const auto& name : names) {
    const std::string real = real_path_in(from, path_in(parent, name));
    if (real.empty()) continue;
    if (from.contains(real)) add(into ? path_in(copy.destination, name) : copy.destination, real);
    for (const auto& [path, file] : below(real)) add(copy.destination + path.substr(real.size()), path);
  }
  return members;
}

std::shared_ptr<const Package> copied_package(const StageCopy& copy, const Runtime& stage, const Package& onto) {
  const Package& from = stage.image->system.tree;
  auto members = copied_members(copy, from.files, onto.files);
  Package package{.name = copy.source, .key = from.key + copy.source + "\n" + copy.destination, .root = "/"};
  for (const auto& [path, source] : members) package.files[path] = from.files.at(source);
  package.read_elf = [members = std::move(members), read = from.read_elf](std::vector<std::string> paths) {
    for (auto& path : paths) path = members.at(path);
    return read(paths);
  };
  return std::make_shared<Package>(std::move(package));
}

void lay_over(Package& tree, const std::shared_ptr<const Package>& files) {
  for (const auto& [path, file] : files->files) tree.files[path] = file;
  tree.key += "\n" + files->key;
  tree.read_elf = [files, lower = std::move(tree.read_elf)](const std::vector<std::string>& paths) {
    std::vector<std::string> own;
    std::vector<std::string> others;
    for (const auto& path : paths) (files->files.contains(path) ? own : others).push_back(path);
    const auto upper_readings = files->read_elf(own);
    const auto lower_readings = lower(others);
    std::vector<ElfReading> readings;
    readings.reserve(paths.size());
    std::size_t upper = 0;
    for (const auto& path : paths)
      readings.push_back(files->files.contains(path) ? upper_readings.at(upper++)
                                                     : lower_readings.at(readings.size() - upper));
    return readings;
  };
}

/// An image is a large download, so it is read only for a path that suggests libraries which are its own.
bool takes_libraries_of_image(const StageCopy& copy) {
  if (copy.kind != StageCopy::Kind::files || copy.destination.find_first_of("*?$") != std::string::npos ||
      folder_of(copy.source).find_first_of("*?") != std::string_view::npos || contains(copy.source, "$"))
    return false;
  const bool in_system = copy.source.starts_with("/usr/") || copy.source.starts_with("/lib");
  return !copy.changed ||
         (in_system && !copy.compiled && (contains(copy.source, ".so") || contains(copy.source, "cuda")));
}

}  // namespace

Runtime read_stage_image(const ImageSource& images, const Environment& environment, const StageCopy& copy) {
  return read_runtime(images, {.platform = environment.target.platform, .image = copy.image},
                      environment.runtime.layers);
}

void add_copied_libraries(const ImageSource& images, Environments& environments) {
  const Environment& main = environments.front();
  const auto& copies = main.target.recipe.copies;
  if (!main.runtime.image || std::ranges::none_of(copies, takes_libraries_of_image)) return;
  const auto system = std::make_shared<System>(*main.system);
  std::vector<CopiedBinaries> copied;
  for (const StageCopy& copy : copies) {
    if (!takes_libraries_of_image(copy)) continue;
    const Runtime stage = read_stage_image(images, main, copy);
    copied.push_back({copy, stage.image ? copied_package(copy, stage, system->tree) : nullptr, stage.gap});
    if (stage.image) lay_over(system->tree, copied.back().files);
  }
  // ldconfig also finds the new files in the folders that the image's cache covers already.
  if (main.target.ldconfig) {
    for (const auto& folder : main.runtime.image->configured_folders) add_once(system->configured_folders, folder);
    for (const auto& folder : *main.target.ldconfig) add_once(system->configured_folders, folder);
  }
  for (Environment& environment : environments) {
    environment.system = system;
    environment.copied = copied;
  }
}

}  // namespace abibot
