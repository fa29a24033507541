#pragma once

#include <memory>
#include <string>
#include <vector>

#include "abibot/package.hpp"
#include "analyzers/image/inventory.hpp"

namespace abibot {

/// Makes Packages of an image's files. They share one reader, so a library is loaded once.
class ImagePackages {
 public:
  explicit ImagePackages(std::shared_ptr<const ImageContents> contents);

  /// The distribution that a .dist-info or .egg-info in the resolved folder `site` describes. Throws Error if its
  /// metadata cannot be read.
  Package distribution(const std::string& site, const std::string& info) const;
  /// The libraries that none of the packages holds, and the links that lead to libraries or to folders.
  Package rest(const std::vector<Package>& packages) const;
  /// The headers, pkg-config and CMake files outside site-packages.
  Package development_files() const;

  /// Follows links. Null if the file is absent, broken or no ELF file.
  std::shared_ptr<const ElfFacts> facts(const std::string& path) const;

 private:
  /// Gives a package whose root and files are set its key and its functions.
  Package connected(Package package) const;

  std::shared_ptr<const ImageContents> contents_;
  ElfReader read_elf_;
};

}  // namespace abibot
