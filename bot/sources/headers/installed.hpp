#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// What an installed package tells of its headers: PREFIX/include goes with PREFIX/lib.

namespace abibot {

/// The prefix whose `include` folder is this absolute folder, lies in it or holds it; nothing if it has no libraries'
/// folder.
std::optional<std::filesystem::path> install_prefix(const std::filesystem::path& headers);

/// Those of `lib`, `lib64` and `lib/PLATFORM-linux-gnu` that exist.
std::vector<std::filesystem::path> library_folders(const std::filesystem::path& prefix, const std::string& platform);

/// What programs that link the package's shared libraries are told to compile with.
struct PackageFlags {
  /// Folders within the prefix.
  std::vector<std::filesystem::path> include;
  /// `NAME` or `NAME=VALUE`.
  std::vector<std::string> defines;
};

/// From the prefix's pkg-config files, and from the shared libraries that its CMake files import. Neither is run, and
/// what depends on a condition is left out.
PackageFlags package_flags(const std::filesystem::path& prefix, const std::string& platform);

}  // namespace abibot
