#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "abibot/package.hpp"

namespace abibot {

/// What a file or folder of this machine stands for.
struct LocalPackages {
  /// The Python distributions that are installed in it, and last the file or folder itself.
  std::vector<Package> packages;
  /// As a provider: its entries of LD_LIBRARY_PATH, and its Python interpreter if it has one.
  std::vector<std::string> library_path;
  std::string interpreter;
};

/// Lists every binary below a folder. Throws Error if the folder cannot be read.
LocalPackages local_consumer(const std::filesystem::path& path);
/// The distributions of a site-packages folder. The binaries that none of them lists, as where conda installed them,
/// are packages named after their top folders.
std::vector<Package> packages_of_site(const std::filesystem::path& site);

/// Lists only the files of distributions, since the loader finds the rest by name.
LocalPackages local_provider(const std::filesystem::path& path);

}  // namespace abibot
