#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bot/sources/http.hpp"

namespace abibot {

/// Joins the responses to a request and to its repetitions into one body, so that a receiver sees each byte once.
class Resumption {
 public:
  explicit Resumption(const HttpReceiver& receiver) : receiver_(receiver) {}

  /// For each response in turn. It throws an `unavailable` Error if one does not continue the earlier ones.
  HttpReceiver receiver();

  /// What is still to be asked for; nothing if no response has started.
  std::optional<ByteRange> rest() const;
  /// The offset of the next byte that the receiver gets.
  std::uint64_t position() const { return position_; }
  /// False if the last response ended before the first would have.
  bool complete() const { return end_ == ByteRange::kToEnd || position_ >= end_; }

 private:
  void start(const HttpResponse& response);
  void take(std::string_view piece);

  const HttpReceiver& receiver_;
  bool started_ = false;
  bool resumed_ = false;
  /// What tells one state of the file from another.
  std::string etag_;
  std::optional<std::uint64_t> size_;
  std::uint64_t position_ = 0;
  std::uint64_t end_ = ByteRange::kToEnd;
  /// A server may ignore a range and start over.
  std::uint64_t to_skip_ = 0;
};

}  // namespace abibot
