#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/elf.hpp"
#include "abibot/file_tree.hpp"

namespace abibot {

struct PackageFile {
  /// A symbolic link's target as written, which may be a folder or absolute. Empty for a regular file.
  std::string link;
  /// Unpacked, in bytes; 0 if it is not known.
  std::uint64_t size = 0;

  void serialize(auto& archive) { archive(link, size); }
};

/// By normalised path from the package's root. Folders are implied.
using PackageFiles = std::map<std::string, PackageFile, std::less<>>;

/// Reads regular files of one package as a batch, and gives one reading for each path, in order. A fault of one file
/// goes into its reading; an Error that is thrown stands for all of them.
using ElfReader = std::function<std::vector<ElfReading>(const std::vector<std::string>& paths)>;

/// Files that are installed together: a wheel, a distribution in an image, an image's own tree, or a local folder.
/// Their contents are fetched only when asked for. The functions are safe for several threads, and stay valid in
/// copies.
struct Package {
  /// A normalised distribution name, or for anything else the name of its file or folder.
  std::string name;
  /// With its local label, such as `2.9.1+cu130`. Empty if it is no Python distribution.
  std::string version;
  /// Each as `python-abi-platform`, with compressed sets expanded.
  std::vector<std::string> tags;
  /// The Requires-Dist lines as written.
  std::vector<std::string> requires_dist;
  /// Names these bytes in cache keys.
  std::string key;

  /// The absolute folder that its paths start from: site-packages for a wheel, `/` for an image's tree.
  std::string root = "/site-packages";
  /// Where each file is installed. A wheel lists all of its members; an image may leave out what is neither an ELF
  /// file nor a link.
  PackageFiles files;
  /// `root` is a folder of this machine. `files` then lists only what to check; search paths are followed on the disk,
  /// and `read_elf` also gets absolute paths that lie outside `root`.
  bool on_disk = false;

  /// Wrap it in `remembering` unless it remembers by itself: the loader may ask for a file again.
  ElfReader read_elf;
  /// The bytes of small listed files, such as headers and `__init__.py`. One that is corrupt or too large is left
  /// out. Throws Error if they cannot be fetched. May be null.
  std::function<FileTree(const std::vector<std::string>& paths)> read_files;
  /// The `include` folder that it ships, on this machine's disk, unpacked first if need be. Null or an empty path if it
  /// ships none. Throws Error if it cannot be fetched.
  std::function<std::filesystem::path()> include_folder;

  /// `name version`, for messages.
  std::string label() const { return version.empty() ? name : name + " " + version; }
  /// The listed regular files that may be ELF files, going by their names.
  std::vector<std::string> binaries() const;
};

/// Whether a path is named like a shared library or extension module, or lies in a `bin` folder without a suffix.
bool may_be_elf(std::string_view path);

/// A reader that asks `reader` for each path at most once.
ElfReader remembering(ElfReader reader);

}  // namespace abibot
