#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bot/formats/files.hpp"

namespace abibot {

inline constexpr std::size_t kDiskEntryLimit = 20'000;

struct DiskFile {
  enum class Kind : std::uint8_t {
    unknown,     ///< The base image, or a program that is not followed, may have put anything here.
    absent,      ///< There is certainly nothing.
    folder,      ///< It may hold more than what is known.
    repository,  ///< The file or folder `path` of the repository.
    text,        ///< A file that the build has written.
    artifact,    ///< `path` within something that was downloaded or built. The disk's user numbers those.
  };

  Kind kind = Kind::unknown;
  std::string path;
  PlacedText text;
  std::size_t artifact = 0;
};

/// What is known of the files that a build sees. Paths are absolute and normalised. A folder of the repository is one
/// entry however much it holds, and later entries lie over earlier ones as the layers of an image do.
class Disk {
 public:
  /// The files must outlive it.
  explicit Disk(const Files& files) : files_(&files) {}

  DiskFile find(const std::string& path) const;
  bool exists(const std::string& path) const;
  bool is_folder(const std::string& path) const;
  /// Nothing if it is no file whose text is known.
  std::optional<PlacedText> read(const std::string& path) const;
  /// The names of what a folder is known to hold, sorted.
  std::vector<std::string> children(const std::string& folder) const;
  /// The known paths that a pattern with `*` or `?` matches.
  std::vector<std::string> glob(const std::string& pattern) const;
  /// Whether a file or a folder is all text and repository files, so that it holds nothing that was built.
  bool is_plain(const std::string& path) const;

  /// Each throws Error past the limit.
  void put(const std::string& path, DiskFile file);
  void mount(const std::string& path, const std::string& repository_path);
  void write(const std::string& path, PlacedText text);
  void make_folder(const std::string& path);
  void remove(const std::string& path);
  /// Makes `destination` what `source` is on `from`, which may be this disk. Folders are merged.
  void copy(const Disk& from, const std::string& source, const std::string& destination);

  /// Says that a program has run which may have made files anywhere.
  void forget_absence() { certain_from_ = next_order_; }
  std::size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    std::size_t order = 0;
    DiskFile file;
  };
  using Entries = std::multimap<std::string, Entry>;

  /// The entries at the path and above it, newest first, as far as no removal hides them.
  std::vector<const Entries::value_type*> covering(const std::string& path) const;
  std::pair<Entries::const_iterator, Entries::const_iterator> below(const std::string& folder) const;

  const Files* files_;
  Entries entries_;
  std::size_t next_order_ = 0;
  std::size_t certain_from_ = 0;
};

/// `path` seen from `folder`, absolute and normalised.
std::string absolute_path(std::string_view folder, std::string_view path);
/// What is left of a path below a folder that holds it, without a leading `/`.
std::string path_below(std::string_view path, std::string_view folder);

}  // namespace abibot
