#pragma once

#include <filesystem>

#include "bot/environment/environment.hpp"

namespace abibot {

/// Whether the folder is a virtual environment or a conda prefix, with a Python in it.
bool is_prefix(const std::filesystem::path& folder);

/// The one that VIRTUAL_ENV, else CONDA_PREFIX, names. Throws a usage Error if neither is set.
std::filesystem::path active_prefix();

/// What is installed in a prefix, on this machine's own loader path: LD_LIBRARY_PATH, ld.so.cache and the default
/// folders. Throws a usage Error if the folder has no site-packages.
Environment environment_of_prefix(const Config& config, const std::filesystem::path& folder);

}  // namespace abibot
