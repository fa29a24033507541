#include "analyzers/image/loader_cache.hpp"

#include <climits>
#include <cstdint>
#include <cstring>

#include <fmt/format.h>

#include "abibot/error.hpp"

namespace abibot {
namespace {

// The layout is that of glibc's sysdeps/generic/dl-cache.h. Up to glibc 2.31 an older table comes first.
constexpr std::string_view kOldCacheMagic = "ld.so-1.7.0";
constexpr std::uint64_t kOldCacheHeader = 16;
constexpr std::uint64_t kOldCacheEntry = 12;
constexpr std::string_view kCacheMagic = "glibc-ld.so.cache1.1";
constexpr std::uint64_t kCacheHeader = 48;
constexpr std::uint32_t kX8664Library = 0x0303;
constexpr std::uint32_t kAarch64Library = 0x0a03;

struct LoaderCacheEntry {
  std::uint32_t flags;
  std::uint32_t soname;
  std::uint32_t path;
  std::uint32_t kernel;
  std::uint64_t processor;
};

std::string_view cache_bytes_from(std::string_view bytes, std::uint64_t offset, std::uint64_t least = 1) {
  if (offset + least > bytes.size()) throw Error("the loader's cache is cut short");
  return bytes.substr(offset);
}

template <class T>
T cache_field(std::string_view bytes, std::uint64_t offset) {
  T value{};
  cache_bytes_from(bytes, offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

std::string_view cache_string(std::string_view bytes, std::uint32_t offset) {
  const auto text = cache_bytes_from(bytes, offset).substr(0, PATH_MAX);
  return text.substr(0, text.find('\0'));
}

}  // namespace

std::string list_loader_cache(std::string_view bytes) {
  if (bytes.starts_with(kOldCacheMagic)) {
    const auto end = kOldCacheHeader + cache_field<std::uint32_t>(bytes, kOldCacheHeader - 4) * kOldCacheEntry;
    bytes = cache_bytes_from(bytes, (end + 7) / 8 * 8);
  }
  if (!bytes.starts_with(kCacheMagic)) throw Error("the loader's cache is in no format that glibc reads");
  std::string lines;
  const auto count = cache_field<std::uint32_t>(bytes, kCacheMagic.size());
  for (std::uint64_t i = 0; i < count; ++i) {
    const auto entry = cache_field<LoaderCacheEntry>(bytes, kCacheHeader + i * sizeof(LoaderCacheEntry));
    if (entry.processor != 0 || (entry.flags != kX8664Library && entry.flags != kAarch64Library)) continue;
    lines += fmt::format("{} {} {}\n", entry.flags == kX8664Library ? "x86_64" : "aarch64",
                         cache_string(bytes, entry.soname), cache_string(bytes, entry.path));
    if (lines.size() > 4 * bytes.size()) throw Error("the entries of the loader's cache overlap");
  }
  return lines;
}

}  // namespace abibot
