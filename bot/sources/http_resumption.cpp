#include "bot/sources/http_resumption.hpp"

#include <algorithm>

#include "bot/sources/url.hpp"

namespace abibot {

HttpReceiver Resumption::receiver() {
  return {[this](std::string_view piece) { take(piece); }, [this](const HttpResponse& head) { start(head); }};
}

void Resumption::start(const HttpResponse& response) {
  const auto part = response.part();
  if (!std::exchange(started_, true)) {
    etag_ = response.header("etag");
    size_ = part.file_size;
    position_ = part.range.offset;
    if (part.range.length != ByteRange::kToEnd) end_ = position_ + part.range.length;
    if (receiver_.start) receiver_.start(response);
    return;
  }
  if (response.header("etag") != etag_ || (size_ && part.file_size && size_ != part.file_size) ||
      part.range.offset > position_) {
    throw Error(display_url(response.url) + ": it changed while it was read", Error::Kind::unavailable);
  }
  resumed_ = true;
  to_skip_ = position_ - part.range.offset;
}

void Resumption::take(std::string_view piece) {
  const auto skipped = std::min<std::uint64_t>(to_skip_, piece.size());
  to_skip_ -= skipped;
  piece.remove_prefix(skipped);
  if (resumed_) piece = piece.substr(0, end_ - std::min(end_, position_));
  position_ += piece.size();
  if (!piece.empty()) receiver_.sink(piece);
}

std::optional<ByteRange> Resumption::rest() const {
  if (!started_) return std::nullopt;
  return ByteRange{position_, end_ == ByteRange::kToEnd || end_ <= position_ ? ByteRange::kToEnd : end_ - position_};
}

}  // namespace abibot
