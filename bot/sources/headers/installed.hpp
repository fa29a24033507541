#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/file_tree.hpp"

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
  std::vector<std::string> include;
  /// `NAME` or `NAME=VALUE`.
  std::vector<std::string> defines;
  /// By the name of a pkg-config file, or by what the macros of a version header start with, in lower case.
  std::map<std::string, std::string> versions;

  void serialize(auto& archive) { archive(include, defines, versions); }
};

/// Whether a path is that of a pkg-config file for shared libraries, or of a package's CMake file.
bool describes_package(std::string_view path);

/// From such files and from version headers, in the calling process. The folders are seen from the prefix.
PackageFlags package_flags(const FileTree& files);

/// From the prefix's pkg-config files, and from the shared libraries that its CMake files import. Neither is run, and
/// what depends on a condition is left out. The folders are absolute, and exist.
PackageFlags package_flags(const std::filesystem::path& prefix, const std::string& platform);

}  // namespace abibot
