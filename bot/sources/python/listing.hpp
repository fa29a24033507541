#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "abibot/pin.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "bot/sources/python/release.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

inline constexpr std::uint64_t kIndexPageLimit = std::uint64_t{64} << 20;
/// Pages of 100 releases each.
inline constexpr int kReleasePagesLimit = 10;

/// One source of Python packages.
struct PackagePlace {
  enum class Kind {
    index,       ///< A simple index, with a page for each project.
    links,       ///< One page with the files of any project, or a list of GitHub releases.
    configured,  ///< Either of those, or a folder.
  };

  std::string address;
  Kind kind = Kind::configured;
};

/// Where an installer with these options looks.
std::vector<PackagePlace> places_for(const Config& config, const IndexOptions& index);

/// The API's address for a GitHub page of releases, or for one release. Empty for any other URL.
std::string releases_api_url(const std::string& url);

/// Lists what places offer. It reads each page once, and offline answers from the pages in the cache.
class Listings {
 public:
  explicit Listings(const Sources& sources) : sources_(sources) {}

  /// The files that may be `name`'s; none if the place does not know it. Throws an Error with the cause alone.
  const std::vector<ReleaseFile>& files(const PackagePlace& place, const std::string& name) const;

 private:
  const std::vector<ReleaseFile>& page(const std::string& url, const std::string& project = {}) const;
  const std::vector<ReleaseFile>& links(const std::string& url) const;
  const std::vector<ReleaseFile>& project(const PackagePlace& place, const std::string& name) const;

  const Sources& sources_;
  Memo<std::vector<ReleaseFile>> listed_;
};

}  // namespace abibot
