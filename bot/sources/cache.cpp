#include "bot/sources/cache.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <isa-l/crc64.h>
#include <sys/stat.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/system/files.hpp"

namespace abibot {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kBlock = 4096;
constexpr std::size_t kSealSize = 16;
/// A folder that was handed out more recently may still be in use.
constexpr std::chrono::hours kFolderGrace{1};

/// What ends an entry and shows that it is whole.
std::string seal_of(std::string_view bytes) {
  return fmt::format("{:016x}", crc64_ecma_refl(1, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()));
}

void mark_used(const fs::path& path) {
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
}

std::uint64_t bytes_below(const fs::path& path) {
  std::error_code failure;
  if (!fs::is_directory(path, failure)) {
    const auto size = fs::file_size(path, failure);
    return failure ? 0 : (size + kBlock - 1) / kBlock * kBlock;
  }
  std::uint64_t total = 0;
  for (fs::directory_iterator at(path, failure), end; !failure && at != end; at.increment(failure)) {
    total += bytes_below(at->path());
  }
  return total;
}

}  // namespace

Cache::Cache(fs::path root, std::string scope, std::uint64_t limit)
    : root_(std::move(root)), scope_(std::move(scope)), limit_(limit) {}

fs::path Cache::path_of(std::string_view key) const {
  return root_ / "entries" / sha256_hex(fmt::format("{}\n{}\n{}", ABIBOT_VERSION, scope_, key));
}

std::optional<std::string> Cache::get(std::string_view key) const {
  const auto path = path_of(key);
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return std::nullopt;
  try {
    auto bytes = read_file(path);
    if (bytes.size() < kSealSize) return std::nullopt;
    const auto seal = bytes.substr(bytes.size() - kSealSize);
    bytes.resize(bytes.size() - kSealSize);
    if (seal != seal_of(bytes)) return std::nullopt;
    mark_used(path);
    return bytes;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Cache::put(std::string_view key, std::string_view bytes) const {
  try {
    write_file(path_of(key), fmt::format("{}{}", bytes, seal_of(bytes)));
    // The ledger grows by a byte for each block that any process stores, so that trimming need not scan every time.
    const auto path = root_ / "ledger";
    const Descriptor ledger(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
    write_all(ledger.get(), std::string(bytes.size() / kBlock + 1, '.'));
    if (size_of(ledger.get()) * kBlock > limit_ / 10) trim();
  } catch (const Error&) {
    trim();
  }
}

std::string Cache::remember_bytes(std::string_view key, const std::function<std::string()>& compute) const {
  if (auto bytes = get(key)) return *std::move(bytes);
  const auto lock_path = path_of(key) += ".lock";
  std::optional<FileLock> lock;
  try {
    lock.emplace(lock_path);
  } catch (const Error&) {
    return compute();
  }
  auto bytes = get(key);
  if (!bytes) put(key, bytes.emplace(compute()));
  std::error_code ignored;
  fs::remove(lock_path, ignored);
  return *std::move(bytes);
}

fs::path Cache::folder(std::string_view key) const {
  auto path = path_of(key) += ".d";
  std::error_code failure;
  // A folder's growth is not in the ledger.
  if (!fs::exists(path, failure)) trim();
  fs::create_directories(path.parent_path(), failure);
  mark_used(path);
  return path;
}

void Cache::trim() const {
  struct Entry {
    fs::file_time_type used;
    fs::path path;
    std::uint64_t size;
  };
  std::error_code failure;
  std::error_code ignored;
  fs::remove(root_ / "ledger", ignored);
  std::vector<Entry> entries;
  std::uint64_t total = 0;
  for (fs::directory_iterator at(root_ / "entries", failure), end; !failure && at != end; at.increment(failure)) {
    entries.push_back({at->last_write_time(ignored), at->path(), bytes_below(at->path())});
    total += entries.back().size;
  }
  std::ranges::sort(entries, {}, &Entry::used);
  const auto recent = fs::file_time_type::clock::now() - kFolderGrace;
  for (const auto& entry : entries) {
    if (total <= limit_ - limit_ / 10) break;
    if (entry.path.has_extension() && entry.used > recent) continue;
    fs::remove_all(entry.path, ignored);
    total -= entry.size;
  }
}

std::string local_file_key(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw system_error("cannot read " + path.string());
  return fmt::format("{}:{}:{}.{}:{}.{}:{}", fs::absolute(path).lexically_normal().string(), status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
                     status.st_ino);
}

}  // namespace abibot
