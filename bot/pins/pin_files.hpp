#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "bot/pins/formats.hpp"
#include "bot/sources/git.hpp"

namespace abibot {

class Cache;

struct ParsedFile : FilePins {
  PinFormat format = PinFormat::requirements;
};

/// By path. The path of each include is a key.
using PinFiles = std::map<std::string, ParsedFile, std::less<>>;

inline constexpr std::size_t kPinFileCountLimit = 50'000;
inline constexpr std::uint64_t kPinBytesLimit = std::uint64_t{256} << 20;
inline constexpr int kIncludeDepthLimit = 32;

/// Reads the commit's files of a known format, and those that they include. The cache may be null.
PinFiles load_pin_files(const GitRepository& repository, const std::string& commit, const Config& config,
                        const Cache* cache);

/// The part of `load_pin_files` that runs in the parsing child: encoded files to their encoded pins.
std::string parse_pin_files(std::string_view request);

}  // namespace abibot
