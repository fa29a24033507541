#pragma once

#include <memory>
#include <string>
#include <vector>

#include "abibot/package.hpp"
#include "bot/sources/python/places.hpp"
#include "bot/sources/python/release.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// Where the pages and wheels behind a PythonSource come from: the network and the disk, or memory. Every function is
/// safe for several threads, and throws an Error that gives the cause.
class WheelStore {
 public:
  virtual ~WheelStore() = default;

  /// The files that may be `name`'s; none if the place does not know it.
  virtual std::vector<ReleaseFile> files(const PackagePlace& place, const std::string& name) const = 0;
  virtual std::vector<std::string> requires_dist(const ReleaseFile& wheel) const = 0;
  virtual std::shared_ptr<const Package> open(const ReleaseFile& wheel) const = 0;
  virtual std::string binaries_digest(const ReleaseFile& wheel) const = 0;
};

/// Indexes, pages and folders. It asks for each page and reads each wheel once. `sources` must outlive it.
std::shared_ptr<const WheelStore> open_wheel_store(const Sources& sources);

}  // namespace abibot
