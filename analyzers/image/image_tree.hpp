#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/image/layer.hpp"

namespace abibot {

struct ImageFile : LayerFile {
  /// The layer that holds it, counted from the lowest.
  std::size_t layer = 0;
};

/// The files of stacked layers that are of interest: no plain file, and no folder, which its contents imply. Paths
/// that it gives are normalised, without a leading `/`. Links never lead out of it, as in a chroot.
class ImageTree {
 public:
  using Files = std::map<std::string, ImageFile, std::less<>>;

  /// The most memory that the names and digests of one image may take.
  static constexpr std::uint64_t kDefaultLimit = std::uint64_t{256} << 20;

  explicit ImageTree(std::uint64_t limit = kDefaultLimit) : limit_(limit) {}

  /// Lays the next layer on top. Throws Error past the limit.
  void add(const Layer& layer);

  /// The path with all links followed, whether or not anything is there. Nothing for a loop.
  std::optional<std::string> resolve(std::string_view path) const;
  /// Follows links. Null if there is no such file.
  const ImageFile* find(std::string_view path) const;
  /// The digest of a file of kind `text`; empty if there is none.
  std::string_view text(std::string_view path) const;
  /// Whether a resolved path has files below it.
  bool has_folder(const std::string& path) const;
  /// Visits the files below a resolved path, at any depth, in order.
  void for_each_below(const std::string& folder, const std::function<void(const Files::value_type&)>& visit) const;
  /// The names in a folder. Follows links.
  std::vector<std::string> list(std::string_view folder) const;

  const Files& files() const { return files_; }

 private:
  /// Whether it changed what a path may resolve to.
  bool place(const std::string& path, LayerFile& file);
  bool erase_below(const std::string& prefix);

  Files files_;
  std::size_t layers_ = 0;
  std::uint64_t limit_;
  std::uint64_t used_ = 0;
};

/// `folder/name`, or the name alone in the root.
std::string join_path(std::string_view folder, std::string_view name);

}  // namespace abibot
