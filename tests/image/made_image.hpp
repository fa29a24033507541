#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyzers/image/inventory.hpp"

namespace abibot {

/// A member of a layer. A path that ends in `/` is a folder; contents `-> TARGET` make a symbolic link, and
/// `=> TARGET` a hard link.
struct Member {
  std::string path;
  std::string contents;
};

using Members = std::vector<Member>;

Members operator+(Members a, const Members& b);

/// Written by libarchive. `filter` is `gzip`, `zstd` or empty.
std::string tar_of(const Members& members, const std::string& filter = {});

/// Gives at most `piece` bytes a call.
Reader reader_of(std::string bytes, std::size_t piece = 4096);

/// The layers, read and stacked from the lowest.
std::shared_ptr<const ImageContents> contents_of(const std::vector<Members>& layers);
Image image_of(const std::vector<Members>& layers, const std::map<std::string, std::string>& env = {});

/// The .dist-info folder of a distribution in `site`, and its files, whose paths start from there.
Members installed(const std::string& site, const std::string& name, const std::string& version,
                  const Members& files = {});

/// The bytes of a shared library that gcc builds from C.
const std::string& built_library(const std::string& soname, const std::string& source = "int one(void) { return 1; }",
                                 const std::string& options = {});

}  // namespace abibot
