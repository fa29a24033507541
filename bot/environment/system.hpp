#pragma once

#include <string>
#include <vector>

#include "abibot/target.hpp"
#include "analyzers/wheel/system.hpp"
#include "bot/config/config.hpp"
#include "bot/environment/runtime.hpp"

namespace abibot {

/// The folders of LD_LIBRARY_PATH once the project's Dockerfile has had its say.
std::vector<std::string> library_path_of(const Target& target, const Image& image);

/// The folders that the project's own run of ldconfig adds to the loader's cache.
std::vector<std::string> newly_cached_folders(const Target& target, const Image& image);

/// Where the target's packages get loaded: the image's tree and search paths, with the project's own LD_LIBRARY_PATH,
/// the catalogue and the GPUs. Unless the image is read, the target's CUDA libraries are taken as present.
System runtime_system(const Config& config, const Target& target, const Runtime& runtime);

/// The catalogue as the loader's model takes it.
std::vector<KnownLibrary> known_libraries(const Config& config);

/// One of `Config::run_time_variables` as the build sets it, else the image; empty if neither does.
std::string run_time_variable(const Target& target, const Runtime& runtime, const std::string& name);

}  // namespace abibot
