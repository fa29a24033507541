#include "analyzers/base/system/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzers/base/system/environment.hpp"

namespace abibot {
namespace {

void create_folder_of(const std::filesystem::path& path) {
  std::error_code reported_by_the_open_that_follows;
  std::filesystem::create_directories(path.parent_path(), reported_by_the_open_that_follows);
}

std::string temporary_pattern() {
  const auto folder = environment_variable("TMPDIR");
  return fmt::format("{}/{}XXXXXX", folder.empty() ? "/tmp" : folder, kTemporaryPrefix);
}

}  // namespace

Error system_error(std::string_view doing) {
  const int number = errno;
  return Error(fmt::format("{}: {}", doing, std::generic_category().message(number)),
               number == ENOENT ? Error::Kind::absent : Error::Kind::unavailable);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor open_for_reading(const std::filesystem::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) throw system_error("cannot read " + path.string());
  return file;
}

Descriptor open_spool() {
  std::string name = temporary_pattern();
  Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  if (file.get() < 0) throw system_error("cannot create " + name);
  unlink(name.c_str());
  return file;
}

std::uint64_t size_of(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) throw system_error("cannot read a file's size");
  return status.st_size;
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (written < 0) throw system_error("cannot write");
    bytes.remove_prefix(written);
  }
}

RangeReader range_reader(int descriptor) {
  return [descriptor](ByteRange range) -> Reader {
    return [descriptor, range](std::span<char> buffer) mutable -> std::size_t {
      const auto wanted = std::min<std::uint64_t>(buffer.size(), range.length);
      const auto got = TEMP_FAILURE_RETRY(pread(descriptor, buffer.data(), wanted, static_cast<off_t>(range.offset)));
      if (got < 0) throw system_error("cannot read");
      range.offset += got;
      range.length -= got;
      return got;
    };
  };
}

void drain(const Reader& reader, const Sink& sink) {
  constexpr std::size_t kSize = std::size_t{64} << 10;
  const auto buffer = std::make_unique_for_overwrite<char[]>(kSize);
  while (const auto size = reader({buffer.get(), kSize})) sink({buffer.get(), size});
}

std::string read_file(const std::filesystem::path& path, std::uint64_t limit) {
  const auto file = open_for_reading(path);
  std::string bytes;
  bytes.reserve(std::min(size_of(file.get()), limit));
  drain(
      [&](std::span<char> buffer) -> std::size_t {
        const auto got = TEMP_FAILURE_RETRY(read(file.get(), buffer.data(), buffer.size()));
        if (got < 0) throw system_error("cannot read " + path.string());
        return got;
      },
      [&](std::string_view piece) {
        if (piece.size() > limit - bytes.size()) {
          throw Error(fmt::format("{} is larger than the limit of {} bytes", path.string(), limit), Error::Kind::limit);
        }
        bytes.append(piece);
      });
  return bytes;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  create_folder_of(path);
  std::string draft = path.string() + ".part-XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (file.get() < 0) throw system_error("cannot write " + path.string());
  try {
    write_all(file.get(), bytes);
    if (rename(draft.c_str(), path.c_str()) != 0) throw system_error("cannot rename");
  } catch (const Error& error) {
    unlink(draft.c_str());
    throw Error(fmt::format("{}: {}", path.string(), error.what()), error.kind());
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string name = temporary_pattern();
  if (mkdtemp(name.data()) == nullptr) throw system_error("cannot create " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

FileLock::FileLock(const std::filesystem::path& path) {
  create_folder_of(path);
  file_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (file_.get() < 0 || TEMP_FAILURE_RETRY(flock(file_.get(), LOCK_EX)) != 0) {
    throw system_error("cannot lock " + path.string());
  }
}

}  // namespace abibot
