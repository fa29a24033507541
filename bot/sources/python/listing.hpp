#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzers/base/system/parallel.hpp"
#include "bot/sources/python/places.hpp"
#include "bot/sources/python/release.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

inline constexpr std::uint64_t kIndexPageLimit = std::uint64_t{64} << 20;
/// Pages of 100 releases each.
inline constexpr int kReleasePagesLimit = 10;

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
