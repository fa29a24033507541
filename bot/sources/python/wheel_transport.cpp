#include "bot/sources/python/wheel_transport.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

/// What is asked for to learn a wheel's size. It is wasted unless it is the whole wheel.
constexpr std::uint64_t kWheelProbe = std::uint64_t{16} << 10;
/// Of most wheels this holds the directory and the metadata.
constexpr std::uint64_t kWheelTail = std::uint64_t{64} << 10;
/// A longer range gets a connection of its own, and streams to its reader.
constexpr std::uint64_t kLargestMultiplexed = std::uint64_t{256} << 10;

void check_wheel_length(std::uint64_t length) {
  if (length <= kDownloadLimit) return;
  throw Error(fmt::format("it is larger than the limit of {} GB", kDownloadLimit >> 30), Error::Kind::limit);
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
  const auto length = range ? range->length : file_.size;
  const bool small = length > 0 && length <= kLargestMultiplexed;
  // The sink may wait for a child, which the thread that multiplexes must not.
  std::string held;
  const auto start = [&](const HttpResponse& response) {
    const auto part = response.part();
    if (response.status == 206 && (!range || !part.file_size || part.range.offset != range->offset)) {
      throw Error("the server answered with another range than was asked for", Error::Kind::unavailable);
    }
    check_wheel_length(part.file_size.value_or(0));
    if (response.status == 206 && part.range.length != part.file_size) {
      size = part.file_size;
      return;
    }
    folder = std::make_unique<TemporaryFolder>();
    whole = Descriptor(open((folder->path() / "wheel").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  };
  const auto take = [&](std::string_view piece) {
    if (received == 0 && !size) refuse_sign_in_page(file_.address, piece);
    check_wheel_length(received += piece.size());
    if (size && received > range->length) {
      throw Error("the server sent more than was asked for", Error::Kind::unavailable);
    }
    if (!size) {
      digest.update(piece);
      write_all(whole.get(), piece);
    } else if (small) {
      held += piece;
    } else {
      sink(piece);
    }
  };
  const auto response =
      sources_.http.stream({.url = file_.address, .range = range, .multiplexed = small}, {take, start});
  if (response.status == 416) throw Error("it is empty or truncated");
  if (!response.ok()) throw response.error();
  if (!held.empty()) sink(held);
  if (size) return size;

  check_digest(digest.hex());
  const std::lock_guard lock(downloading_);
  if (!download_) download_ = std::move(folder);
  return std::nullopt;
}

void WheelTransport::serve(ByteRange range, const Sink& sink) {
  if (downloaded().empty()) {
    const auto wanted_end = range.offset + std::min(range.length, size_ - std::min(size_, range.offset));
    const auto tail_start = size_ - tail_.size();
    const auto front_end = std::min(wanted_end, tail_start);
    if (range.offset >= front_end || request(ByteRange{range.offset, front_end - range.offset}, sink)) {
      const auto start = std::max(range.offset, tail_start);
      if (start < wanted_end) sink(std::string_view(tail_).substr(start - tail_start, wanted_end - start));
      return;
    }
  }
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
  std::optional<std::uint64_t> size = file_.size;
  if (file_.size == 0 && file_.hashes.size() <= 1) size = request(ByteRange{0, kWheelProbe}, ignore);
  if (size > kSmallWheel && file_.hashes.size() <= 1) {
    size_ = *size;
    tail_.clear();
    size = request(ByteRange{size_ - kWheelTail, kWheelTail}, [&](std::string_view piece) { tail_ += piece; });
    if (size == size_ && tail_.size() == kWheelTail) {
      return {.size = size_, .serve = [this](ByteRange range, const Sink& sink) { serve(range, sink); }};
    }
  }
  if (size) request(std::nullopt, ignore);
  return {.file = downloaded()};
}

WheelBytes WheelTransport::bytes() {
  const std::lock_guard lock(connecting_);
  if (!bytes_) bytes_ = connect();
  if (is_url(file_.address)) bytes_->children = &sources_.parsers.for_server_of(file_.address);
  return *bytes_;
}

}  // namespace abibot
