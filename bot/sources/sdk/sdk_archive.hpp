#pragma once

#include <cstdint>
#include <string>

#include "abibot/bytes.hpp"
#include "abibot/file_tree.hpp"
#include "abibot/header_changes.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

inline constexpr std::uint64_t kSdkArchiveLimit = std::uint64_t{16} << 30;
inline constexpr std::uint64_t kUnpackedSdkLimit = std::uint64_t{64} << 30;
inline constexpr std::uint64_t kSdkHeadersLimit = std::uint64_t{256} << 20;

/// What a release archive holds of an SDK.
struct SdkArchive {
  /// Its headers, pkg-config and CMake files, by their paths in it.
  FileTree files;
  /// What its shared libraries for the platform define.
  ByName<Export> exports;

  void serialize(auto& archive) { archive(files, exports); }
};

/// Streams a tar or zip archive through a child, and caches the result under the URL, since a release does not change.
/// Throws an Error that names the URL.
SdkArchive download_sdk_archive(const Sources& sources, const std::string& url, const std::string& platform);

/// The child's part. Throws Error if the archive is damaged or past a limit.
SdkArchive read_sdk_archive(const Reader& stream, const std::string& platform);

}  // namespace abibot
