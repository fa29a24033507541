#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "abibot/bytes.hpp"

namespace abibot {

inline constexpr std::uint64_t kZipDirectoryLimit = std::uint64_t{64} << 20;
/// Unpacked sizes: of one member, and of all together.
inline constexpr std::uint64_t kZipMemberLimit = std::uint64_t{8} << 30;
inline constexpr std::uint64_t kZipTotalLimit = std::uint64_t{32} << 30;

struct ZipMember {
  /// Normalised, and within the archive's root.
  std::string path;
  /// The bytes from its local header up to whatever follows it. Those of two members never overlap.
  std::uint64_t offset = 0;
  std::uint64_t end = 0;
  std::uint64_t packed = 0;
  std::uint64_t size = 0;
  std::uint32_t crc = 0;
  std::uint16_t method = 0;
  bool encrypted = false;

  void serialize(auto& archive) { archive(path, offset, end, packed, size, crc, method, encrypted); }
};

/// The files of a zip or zip64 archive of `size` bytes, in the order of their offsets. Only its end is read.
/// Throws an Error that gives the cause, but not the archive's name.
std::vector<ZipMember> read_zip_directory(const RangeReader& data, std::uint64_t size);

}  // namespace abibot
