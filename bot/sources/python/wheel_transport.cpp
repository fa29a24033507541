#include "bot/sources/python/wheel_transport.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

/// Up to this size, one request is cheaper than the ranges.
constexpr std::uint64_t kSmallWheel = std::uint64_t{128} << 10;

/// The file's size from `Content-Range: bytes FIRST-LAST/SIZE`, provided that the range starts where it should.
std::uint64_t size_in_range_answer(const HttpResponse& response, std::uint64_t offset) {
  const auto header = response.header("content-range");
  const auto size = parse_unsigned(header.substr(header.rfind('/') + 1));
  if (!size || !lower(header).starts_with(fmt::format("bytes {}-", offset))) {
    throw Error("the server answered with another range than was asked for", Error::Kind::unavailable);
  }
  return *size;
}

}  // namespace

void WheelTransport::check_digest(const std::string& hex) const {
  if (file_.hashes.empty() || has(file_.hashes, "sha256:" + hex)) return;
  throw Error(fmt::format("its hash is sha256:{}, not the declared {}", hex, prose_list(file_.hashes, "or", 2)));
}

std::filesystem::path WheelTransport::downloaded() {
  const std::lock_guard lock(downloading_);
  return download_ ? download_->path() / "wheel" : std::filesystem::path();
}

std::optional<std::uint64_t> WheelTransport::request(std::optional<ByteRange> range, const Sink& sink) {
  std::optional<std::uint64_t> size;
  std::unique_ptr<TemporaryFolder> folder;
  Descriptor whole;
  Sha256 digest;
  std::uint64_t received = 0;
  const auto check_length = [](std::uint64_t length) {
    if (length > kDownloadLimit) throw Error(fmt::format("it is larger than the limit of {} GB", kDownloadLimit >> 30));
  };
  const auto start = [&](const HttpResponse& response) {
    if (range && response.status == 206) {
      size = size_in_range_answer(response, range->offset);
      return;
    }
    check_length(parse_unsigned(response.header("content-length")).value_or(0));
    folder = std::make_unique<TemporaryFolder>();
    whole = Descriptor(open((folder->path() / "wheel").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  };
  const auto take = [&](std::string_view piece) {
    check_length(received += piece.size());
    if (size && received > range->length) {
      throw Error("the server sent more than was asked for", Error::Kind::unavailable);
    }
    if (size) return sink(piece);
    digest.update(piece);
    write_all(whole.get(), piece);
  };
  const auto response = http_.stream({.url = file_.address, .range = range}, take, start);
  if (response.status == 416) throw Error("it is empty or truncated");
  if (!response.ok()) throw response.error();
  if (size) return size;

  check_digest(digest.hex());
  const std::lock_guard lock(downloading_);
  if (!download_) download_ = std::move(folder);
  return std::nullopt;
}

void WheelTransport::serve(ByteRange range, const Sink& sink) {
  if (downloaded().empty() && request(range, sink)) return;
  const auto file = open_for_reading(downloaded());
  drain(range_reader(file.get())(range), sink);
}

WheelBytes WheelTransport::connect() {
  if (!is_url(file_.address)) {
    if (!file_.hashes.empty()) {
      Sha256 digest;
      const auto file = open_for_reading(file_.address);
      drain(range_reader(file.get())({}), [&](std::string_view piece) { digest.update(piece); });
      check_digest(digest.hex());
    }
    return {.file = file_.address};
  }
  const auto ignore = [](std::string_view) {};
  const auto wants_whole = [&](std::uint64_t size) { return size <= kSmallWheel || file_.hashes.size() > 1; };
  const auto size = file_.size > 0 && wants_whole(file_.size) ? file_.size : request(ByteRange{0, 1}, ignore);
  if (size && !wants_whole(*size)) {
    return {.size = *size, .serve = [this](ByteRange range, const Sink& sink) { serve(range, sink); }};
  }
  if (size) request(std::nullopt, ignore);
  return {.file = downloaded()};
}

WheelBytes WheelTransport::bytes() {
  const std::lock_guard lock(connecting_);
  if (!bytes_) bytes_ = connect();
  return *bytes_;
}

}  // namespace abibot
