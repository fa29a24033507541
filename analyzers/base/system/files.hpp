#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "abibot/bytes.hpp"
#include "abibot/error.hpp"

namespace abibot {

/// Starts the names of temporary files and folders.
inline constexpr std::string_view kTemporaryPrefix = "abibot-";

/// An Error that ends in the text for `errno`.
Error system_error(std::string_view doing);

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_ = -1;
};

Descriptor open_for_reading(const std::filesystem::path& path);
/// A file without a name in the temporary folder, gone when it is closed.
Descriptor open_spool();
std::uint64_t size_of(int descriptor);
void write_all(int descriptor, std::string_view bytes);
/// Reads parts of an open file, which must outlive the result.
RangeReader range_reader(int descriptor);
void drain(const Reader& reader, const Sink& sink);

/// Throws if the file, which may be a pipe, is longer than `limit`.
std::string read_file(const std::filesystem::path& path, std::uint64_t limit = std::uint64_t{1} << 30);
/// Creates the folders, and replaces the file in one step: readers see the old or the new bytes, never a part.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A new folder that is removed with all it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Holds an exclusive lock on a file, against other threads and processes. Waits for it.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);

 private:
  Descriptor file_;
};

}  // namespace abibot
