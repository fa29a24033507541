#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analyzers/image/image.hpp"
#include "analyzers/image/image_tree.hpp"

namespace abibot {

/// An image's files, and the way to the contents that its layers keep in bundles.
struct ImageContents {
  ImageTree tree;
  /// Names each layer's facts in cache keys.
  std::vector<std::string> layer_keys;
  /// A compressed bundle of one layer.
  std::function<std::string(std::size_t layer, std::uint32_t bundle)> bundle;
  /// Where to keep a folder that is unpacked for this key.
  std::function<std::filesystem::path(const std::string& key)> folder;
};

/// What the files and the environment amount to on a machine, `x86_64` or `aarch64`. The digest is left empty.
Image take_inventory(const std::shared_ptr<const ImageContents>& contents, std::map<std::string, std::string> env,
                     const std::string& machine);

}  // namespace abibot
