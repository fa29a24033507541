#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string_view>

namespace abibot {

/// Takes the next piece of a stream. It may throw to stop the stream.
using Sink = std::function<void(std::string_view)>;

/// Fills the buffer's front with the next bytes of a stream and says how many; 0 is the end.
using Reader = std::function<std::size_t(std::span<char>)>;

struct ByteRange {
  static constexpr std::uint64_t kToEnd = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t offset = 0;
  std::uint64_t length = kToEnd;
};

/// Starts reading a part of some bytes. The Reader of the previous call must not be used afterwards.
using RangeReader = std::function<Reader(ByteRange)>;

}  // namespace abibot
