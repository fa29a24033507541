#include "bot/sources/sdk/sdk_archive.hpp"

#include <exception>
#include <map>
#include <memory>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include "abibot/headers.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/elf/spool.hpp"
#include "analyzers/header/header_files.hpp"
#include "bot/sources/headers/installed.hpp"
#include "bot/sources/headers/library_exports.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr int kSdkArchiveVersion = 1;
constexpr Limits kSdkArchiveLimits{.time = std::chrono::seconds(900)};
constexpr std::uint64_t kArchiveMemberLimit = 1'000'000;

class SdkArchiveReader {
 public:
  SdkArchiveReader(const Reader& stream, const std::string& platform) : stream_(stream), platform_(platform) {
    for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_xz,
                               archive_read_support_filter_bzip2, archive_read_support_filter_zstd,
                               archive_read_support_format_tar, archive_read_support_format_zip_streamable})
      support(archive_.get());
    const auto fill = [](archive* /*reader*/, void* self, const void** bytes) {
      return static_cast<SdkArchiveReader*>(self)->fill(bytes);
    };
    succeeded(archive_read_open(archive_.get(), this, nullptr, fill, nullptr));
  }
  SdkArchiveReader(const SdkArchiveReader&) = delete;
  SdkArchiveReader& operator=(const SdkArchiveReader&) = delete;

  SdkArchive read() && {
    archive_entry* entry = nullptr;
    for (std::uint64_t count = 1; succeeded(archive_read_next_header(archive_.get(), &entry)); ++count) {
      if (count > kArchiveMemberLimit)
        throw Error(fmt::format("it has more than the limit of {} members", kArchiveMemberLimit), Error::Kind::limit);
      const char* name = archive_entry_pathname(entry);
      const auto path = name != nullptr ? resolve_path("", name) : std::nullopt;
      if (!path) throw Error("it has a path that leaves it: " + code(shorten(name != nullptr ? name : "", 200)));
      read_member(*path, entry);
    }
    for (const auto& [path, target] : links_) {
      const auto found = result_.files.find(target);
      if (found != result_.files.end()) keep(result_.files[path], found->second);
    }
    return std::move(result_);
  }

 private:
  la_ssize_t fill(const void** bytes) {
    try {
      *bytes = buffer_.data();
      return static_cast<la_ssize_t>(stream_(buffer_));
    } catch (...) {
      failure_ = std::current_exception();
      return -1;
    }
  }

  /// False at the end of the archive or of a member.
  bool succeeded(int result) const {
    if (failure_) std::rethrow_exception(failure_);
    if (result >= ARCHIVE_WARN) return result != ARCHIVE_EOF;
    const char* cause = archive_error_string(archive_.get());
    throw Error(fmt::format("it is no whole tar or zip archive: {}", cause != nullptr ? cause : "it ends early"));
  }

  /// Every member is read, since only that bounds what a small archive unpacks to.
  void for_each_block(const std::function<void(std::uint64_t, std::string_view)>& take) {
    const void* bytes = nullptr;
    std::size_t size = 0;
    for (la_int64_t offset = 0; succeeded(archive_read_data_block(archive_.get(), &bytes, &size, &offset));) {
      unpacked_ += size;
      if (unpacked_ > kUnpackedSdkLimit)
        throw Error(fmt::format("it unpacks to more than the limit of {} GB", kUnpackedSdkLimit >> 30),
                    Error::Kind::limit);
      take(static_cast<std::uint64_t>(offset), {static_cast<const char*>(bytes), size});
    }
  }

  void keep(std::string& file, std::string_view piece) {
    kept_ += piece.size();
    if (kept_ > kSdkHeadersLimit)
      throw Error(fmt::format("its headers are longer than the limit of {} MB", kSdkHeadersLimit >> 20),
                  Error::Kind::limit);
    file += piece;
  }

  void read_member(const std::string& path, archive_entry* entry) {
    const bool wanted = is_header_like(path) || describes_package(path);
    const char* symbolic = archive_entry_symlink(entry);
    const char* hard = archive_entry_hardlink(entry);
    if (symbolic != nullptr || hard != nullptr) {
      const auto target = hard != nullptr ? resolve_path("", hard) : resolve_path(folder_of(path), symbolic);
      if (wanted && target && *target != path) links_[path] = *target;
    } else if (archive_entry_filetype(entry) == AE_IFREG && wanted) {
      std::string& file = result_.files[path] = {};
      for_each_block([&](std::uint64_t /*offset*/, std::string_view piece) { keep(file, piece); });
    } else if (archive_entry_filetype(entry) == AE_IFREG &&
               (path.ends_with(".so") || contains(base_name(path), ".so."))) {
      read_library(path, entry);
    } else {
      for_each_block([](std::uint64_t /*offset*/, std::string_view /*piece*/) {});
    }
  }

  void read_library(const std::string& path, archive_entry* entry) {
    // A zip that was written as a stream states a member's size only after its bytes.
    const bool sized = archive_entry_size_is_set(entry) != 0 && archive_entry_size(entry) > 0;
    ElfSpool spool(sized ? std::min<std::uint64_t>(archive_entry_size(entry), kUnpackedSdkLimit) : kUnpackedSdkLimit);
    for_each_block([&](std::uint64_t offset, std::string_view piece) { spool.write(offset, piece); });
    if (!spool.holds_elf()) return;
    try {
      const ElfFacts facts = spool.read();
      if (facts.machine == platform_) add_exports(facts, result_.exports);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", code(path), error.what()), error.kind());
    }
  }

  const Reader& stream_;
  const std::string& platform_;
  std::string buffer_ = std::string(std::size_t{1} << 18, '\0');
  std::exception_ptr failure_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
  std::uint64_t unpacked_ = 0;
  std::uint64_t kept_ = 0;
  std::map<std::string, std::string> links_;
  SdkArchive result_;
};

void stream_download(const Sources& sources, const std::string& url, const Sink& sink) {
  std::uint64_t received = 0;
  const auto counted_sink = [&](std::string_view piece) {
    received += piece.size();
    if (received > kSdkArchiveLimit)
      throw Error(fmt::format("it is larger than the limit of {} GB", kSdkArchiveLimit >> 30), Error::Kind::limit);
    sink(piece);
  };
  const HttpResponse response = sources.http.stream({.url = url, .compressed = false}, {.sink = counted_sink});
  if (!response.ok()) throw response.error();
}

}  // namespace

SdkArchive read_sdk_archive(const Reader& stream, const std::string& platform) {
  return SdkArchiveReader(stream, platform).read();
}

SdkArchive download_sdk_archive(const Sources& sources, const std::string& url, const std::string& platform) {
  const auto key = fmt::format("sdk-archive/{}/{}/{}", kSdkArchiveVersion, platform, url);
  try {
    return decode<SdkArchive>(sources.cache.remember_bytes(key, [&] {
      sources.http.require_allowed(url);
      return run_task({.name = "sdk_archive",
                       .request = platform,
                       .limits = kSdkArchiveLimits,
                       .serve = [&](ByteRange /*whole*/, const Sink& sink) { stream_download(sources, url, sink); },
                       .stop = sources.settings.stop});
    }));
  } catch (const Error& error) {
    if (contains(error.what(), display_url(url))) throw;
    throw Error(fmt::format("{}: {}", display_url(url), error.what()), error.kind());
  }
}

}  // namespace abibot
