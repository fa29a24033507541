#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "abibot/package.hpp"
#include "abibot/unchecked.hpp"
#include "analyzers/wheel/system.hpp"

namespace abibot {

/// One regular file. A FileSpace has one of these for it, whatever links lead there.
struct Binary {
  const Package* package = nullptr;
  /// As the package's `read_elf` takes it.
  std::string member;
  /// Absolute.
  std::string path;
  std::uint64_t size = 0;
  /// Set by `FileSpace::read`.
  std::optional<ElfReading> reading;

  /// Null if it is unread, unreadable or no ELF file.
  const ElfFacts* facts() const { return reading ? reading->facts.get() : nullptr; }
  /// Its soname, else the name of its file.
  std::string soname() const;
  /// How a report calls it: by its path in a distribution, or else by the path that finds it.
  std::string object() const;
  /// The same as prose, with the distribution.
  std::string shown() const;
  /// Why there are no facts.
  Error problem() const;
  /// What an unchecked item on it is about: its distribution, or else itself.
  Subject subject() const;
};

/// A folder to search. It lies on this machine's disk if `disk`, the package that reads from there, is set.
struct Folder {
  std::string path;
  const Package* disk = nullptr;

  bool operator==(const Folder&) const = default;
};

/// The files that the loader sees: packages laid over an image's tree, and the folders of this machine that were named.
/// Where two packages install one path, the earlier counts. Its arguments must outlive it.
class FileSpace {
 public:
  FileSpace(const std::vector<const Package*>& packages, const System& system);

  const System& system() const { return system_; }
  /// Each once, without the image's tree.
  const std::vector<const Package*>& packages() const { return packages_; }

  /// Whether a package or an entry of the catalogue has that name.
  bool knows_name(std::string_view name) const { return names_.contains(name); }

  /// A regular file that the package lists.
  Binary& member(const Package& package, const std::string& path);
  const std::vector<Binary*>& binaries(const Package& package);
  /// Follows links. Null if there is no such regular file.
  Binary* find(const Folder& folder, std::string_view name);
  /// The same for a whole path of the System.
  Binary* find(const std::string& path);
  /// A path of the System as a Folder.
  Folder folder(const std::string& path) const;

  struct Named {
    std::string path;
    Binary* binary = nullptr;
  };
  /// The files and links with that `library_stem`: those that are listed, and those in the folders of LD_LIBRARY_PATH.
  std::vector<Named> with_stem(std::string_view stem);
  /// The shared libraries in the folders of LD_LIBRARY_PATH that lie on the disk, and the files that it names.
  std::vector<Binary*> offered_on_disk();

  /// Reads what is unread, in one batch for each package. A failure becomes the reading's problem.
  void read(const std::vector<Binary*>& binaries);
  const ElfFacts* facts(Binary& binary);

 private:
  struct Listed {
    const Package* package;
    const PackageFiles::value_type* file;
  };

  void list(const Package& package);
  Binary* find_listed(std::string_view path);
  Binary* find_on_disk(const std::string& path, const Package& reader);
  const Package* disk_owner(std::string_view path) const;
  const std::vector<std::string>& disk_offers();

  const System& system_;
  std::vector<const Package*> packages_;
  std::unordered_set<std::string_view> names_;
  bool overlays_disk_ = false;
  std::unordered_map<std::string, Listed> listed_;
  std::multimap<std::string_view, std::string> stems_;
  std::deque<Binary> binaries_;
  std::unordered_map<const Package*, std::vector<Binary*>> by_package_;
  std::map<std::pair<const Package*, std::string>, Binary*> members_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Binary*> inodes_;
  std::unordered_map<std::string, Binary*> disk_paths_;
  std::unordered_map<std::string, std::string> real_folders_;
  std::optional<std::vector<std::string>> disk_offers_;
};

std::vector<const Package*> pointers_to(const std::vector<Package>& first, const std::vector<Package>& second = {});

/// Whether both stand for the same files.
bool same_package(const Package& a, const Package& b);

}  // namespace abibot
