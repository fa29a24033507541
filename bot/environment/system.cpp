#include "bot/environment/system.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/image/python_layout.hpp"

namespace abibot {
namespace {

/// Folders from the project's Dockerfile, each of which may start with a variable of the image.
std::vector<std::string> project_folders(std::vector<std::string> entries, const Image& image) {
  for (auto& entry : entries) {
    const auto rest = std::min(entry.find('/'), entry.size());
    const auto variable = entry.starts_with('$') ? image.env.find(entry.substr(1, rest - 1)) : image.env.end();
    if (variable != image.env.end()) entry.replace(0, rest, variable->second);
  }
  return absolute_folders(join(entries, ":"));
}

}  // namespace

/// `12.8` for `cuda>=12.8 brand=tesla,driver>=535`. The other choices run on the image's own libcuda, which is as new.
std::string least_driver(std::string_view requirement) {
  constexpr std::string_view kStart = "cuda>=";
  if (!requirement.starts_with(kStart)) return {};
  requirement.remove_prefix(kStart.size());
  return std::string(requirement.substr(0, requirement.find_first_not_of("0123456789.")));
}

std::vector<std::string> library_path_of(const Target& target, const Image& image) {
  return target.library_path.empty() ? folders_of_variable(image.env, "LD_LIBRARY_PATH")
                                     : project_folders(target.library_path, image);
}

std::vector<std::string> newly_cached_folders(const Target& target, const Image& image) {
  if (!target.ldconfig) return {};
  std::set<std::string_view> known(image.system.default_folders.begin(), image.system.default_folders.end());
  for (const auto& entry : image.system.cache) known.insert(folder_of(entry.second));
  auto folders = project_folders(*target.ldconfig, image);
  extend(folders, image.configured_folders);
  std::erase_if(folders, [&](const std::string& folder) { return known.contains(folder); });
  return folders;
}

std::string run_time_variable(const Target& target, const Runtime& runtime, const std::string& name) {
  const auto& own = target.recipe.variables;
  const auto& variables = own.contains(name) || !runtime.image ? own : runtime.image->env;
  return variables.contains(name) ? variables.at(name) : "";
}

System runtime_system(const Config& config, const Target& target, const Runtime& runtime) {
  static const Image kNoImage;
  const Image& image = runtime.image ? *runtime.image : kNoImage;
  System system = runtime.image ? image.system : System{.machine = target.platform, .cuda_assumed = true};
  // The image's own entries come last.
  system.library_path.resize(system.library_path.size() - folders_of_variable(image.env, "LD_LIBRARY_PATH").size());
  extend(system.library_path, library_path_of(target, image));
  extend(system.configured_folders, newly_cached_folders(target, image));
  if (!target.cuda.empty()) system.cuda = target.cuda;
  system.tunables = run_time_variable(target, runtime, "GLIBC_TUNABLES");
  system.driver = least_driver(run_time_variable(target, runtime, "NVIDIA_REQUIRE_CUDA"));
  system.gpus = config.gpus;
  system.catalogue = known_libraries(config);
  return system;
}

std::vector<KnownLibrary> known_libraries(const Config& config) {
  std::vector<KnownLibrary> known;
  known.reserve(config.libraries.size());
  for (const auto& [name, library] : config.libraries) {
    known.push_back({name, library.preloads, library.sonames, library.wheels, library.build_labels, library.api_tables,
                     library.api_modules, library.optional, library.globals});
  }
  return known;
}

}  // namespace abibot
