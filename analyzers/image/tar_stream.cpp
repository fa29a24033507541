#include "analyzers/image/tar_stream.hpp"

#include <algorithm>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include "abibot/error.hpp"

namespace abibot {
namespace {

constexpr std::size_t kTarRecord = 512;
constexpr std::size_t kTarBuffer = std::size_t{1} << 20;

std::string text_or_empty(const char* text) {
  return text != nullptr ? text : "";
}

}  // namespace

TarStream::TarStream(Reader stream, std::uint64_t limit)
    : stream_(std::move(stream)),
      limit_(limit),
      buffer_(kTarBuffer, '\0'),
      archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  archive_read_support_format_tar(archive_.get());
  archive_read_support_format_empty(archive_.get());
  const auto read = [](archive* /*unused*/, void* self, const void** bytes) -> la_ssize_t {
    auto& tar = *static_cast<TarStream*>(self);
    try {
      *bytes = tar.buffer_.data();
      return static_cast<la_ssize_t>(tar.fill());
    } catch (...) {
      tar.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  succeeded(archive_read_open(archive_.get(), this, nullptr, read, nullptr));
}

std::size_t TarStream::fill() {
  const auto size = stream_(buffer_);
  read_ += size;
  if (read_ > limit_)
    throw Error(fmt::format("it unpacks to more than the limit of {} bytes", limit_), Error::Kind::limit);
  // Some tools leave the last member unpadded, which container engines accept and libarchive does not.
  const auto padded = (size + kTarRecord - 1) / kTarRecord * kTarRecord;
  std::fill(buffer_.data() + size, buffer_.data() + padded, '\0');
  return padded;
}

bool TarStream::succeeded(int result) const {
  if (failure_) std::rethrow_exception(failure_);
  // A warning is about the encoding of a name, whose bytes are kept.
  if (result < ARCHIVE_WARN || result == ARCHIVE_RETRY) {
    throw Error("it is not a valid tar archive: " + text_or_empty(archive_error_string(archive_.get())));
  }
  return result != ARCHIVE_EOF;
}

std::optional<TarMember> TarStream::next_member() {
  archive_entry* entry = nullptr;
  if (!succeeded(archive_read_next_header(archive_.get(), &entry))) {
    while (fill() > 0) {
    }
    return std::nullopt;
  }
  TarMember member{.path = text_or_empty(archive_entry_pathname(entry)),
                   .size = static_cast<std::uint64_t>(archive_entry_size(entry))};
  if (const char* target = archive_entry_hardlink(entry)) {
    member.type = TarMember::Type::hard_link;
    member.target = target;
  } else if (archive_entry_filetype(entry) == AE_IFLNK) {
    member.type = TarMember::Type::link;
    member.target = text_or_empty(archive_entry_symlink(entry));
  } else if (archive_entry_filetype(entry) == AE_IFDIR) {
    member.type = TarMember::Type::folder;
  } else if (archive_entry_filetype(entry) == AE_IFREG) {
    member.type = TarMember::Type::file;
  }
  return member;
}

std::optional<TarBlock> TarStream::next_block() {
  const void* bytes = nullptr;
  std::size_t size = 0;
  la_int64_t offset = 0;
  if (!succeeded(archive_read_data_block(archive_.get(), &bytes, &size, &offset))) return std::nullopt;
  return TarBlock{static_cast<std::uint64_t>(offset), {static_cast<const char*>(bytes), size}};
}

}  // namespace abibot
