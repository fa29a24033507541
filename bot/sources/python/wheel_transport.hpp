#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "analyzers/archive/wheel_archive.hpp"
#include "analyzers/base/system/files.hpp"
#include "bot/sources/python/release.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

inline constexpr std::uint64_t kDownloadLimit = std::uint64_t{16} << 30;
/// Up to this size, one request is cheaper than the ranges.
inline constexpr std::uint64_t kSmallWheel = std::uint64_t{128} << 10;

/// Gets at the bytes of one wheel: in place if it is local, else by HTTP range. It is downloaded whole, and its hash
/// checked, if it is small, if the server knows no ranges, or if nothing else can tell which of several hashes it has.
class WheelTransport {
 public:
  WheelTransport(const Sources& sources, ReleaseFile file) : sources_(sources), file_(std::move(file)) {}

  /// Contacts the server on the first call. The result is valid as long as the transport. Safe for several threads.
  WheelBytes bytes();

 private:
  WheelBytes connect();
  /// Its size; nothing if the server sent the whole file instead, which is then at `download_`.
  std::optional<std::uint64_t> request(std::optional<ByteRange> range, const Sink& sink);
  void serve(ByteRange range, const Sink& sink);
  void check_digest(const std::string& hex) const;
  std::filesystem::path downloaded();

  const Sources& sources_;
  ReleaseFile file_;
  std::mutex connecting_;
  std::optional<WheelBytes> bytes_;
  /// Of a wheel that is read by range: its size and its last bytes.
  std::uint64_t size_ = 0;
  std::string tail_;
  std::mutex downloading_;
  std::unique_ptr<TemporaryFolder> download_;
};

}  // namespace abibot
