#pragma once

#include "abibot/package.hpp"
#include "bot/sources/python/release.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// A wheel whose directory has been read.
struct OpenWheel {
  Package package;
  /// Equal for wheels whose binaries have the same paths, sizes and CRCs.
  std::string binaries_digest;
};

/// What is read of the wheel, now and later, comes from the cache or goes into it. `sources` must outlive the result.
/// Throws an Error that names the file.
OpenWheel open_wheel(const Sources& sources, const ReleaseFile& file);

}  // namespace abibot
