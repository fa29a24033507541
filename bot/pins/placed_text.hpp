#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "abibot/location.hpp"

namespace abibot {

/// Text that was put together from pieces of a file, as a word is after quotes are removed and variables expanded.
struct PlacedText {
  std::string text;
  /// Each piece's offset in `text`, ascending from 0, and where it is written. A piece lies on one line.
  std::vector<std::pair<std::size_t, Location>> pieces;

  void append(std::string_view piece, const Location& location);
  void append(const PlacedText& other);
  /// Where the byte at `offset` is written.
  Location locate(std::size_t offset) const;
  /// Whether these bytes stand side by side in the file too.
  bool unbroken(std::size_t offset, std::size_t size) const;
  PlacedText substr(std::size_t offset, std::size_t size = std::string::npos) const;
};

}  // namespace abibot
