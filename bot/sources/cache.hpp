#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "analyzers/base/sandbox/codec.hpp"

namespace abibot {

/// Facts on disk, shared by threads and processes. A damaged entry is a miss, and a write that fails is dropped.
///
/// A key names the reader, its version and the artifact, as in `elf/3/sha256:…`. Raise the version whenever the reader
/// or the shape of its facts changes.
class Cache {
 public:
  /// Entries of one scope are not seen from another. Past `limit` bytes the least recently used ones go.
  Cache(std::filesystem::path root, std::string scope, std::uint64_t limit);

  std::optional<std::string> get(std::string_view key) const;
  void put(std::string_view key, std::string_view bytes) const;

  /// The entry, else what `compute` gives, which is then stored. Callers that want one key wait for one computation.
  std::string remember_bytes(std::string_view key, const std::function<std::string()>& compute) const;
  template <class T>
  T remember(std::string_view key, const std::function<T()>& compute) const {
    return decode<T>(remember_bytes(key, [&] { return encode(compute()); }));
  }

  /// The path for an entry that is a folder, such as a git mirror. It counts toward the limit and goes as a whole.
  std::filesystem::path folder(std::string_view key) const;

  /// Removes the least recently used entries until the rest fit. `put` calls it as needed.
  void trim() const;

 private:
  std::filesystem::path path_of(std::string_view key) const;

  std::filesystem::path root_;
  std::string scope_;
  std::uint64_t limit_;
};

/// The key of a local file: its path, size, time and inode.
std::string local_file_key(const std::filesystem::path& path);

}  // namespace abibot
