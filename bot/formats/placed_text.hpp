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
  /// A variable without a value was expanded in it, so a build that sets the variable has another text.
  bool gap = false;

  void append(std::string_view piece, const Location& location);
  void append(const PlacedText& other);
  /// Where the byte at `offset` is written.
  Location locate(std::size_t offset) const;
  /// Whether these bytes stand side by side in the file too.
  bool unbroken(std::size_t offset, std::size_t size) const;
  PlacedText substr(std::size_t offset, std::size_t size = std::string::npos) const;
  /// `view` is a view into `text`.
  PlacedText part(std::string_view view) const { return substr(view.data() - text.data(), view.size()); }
};

/// Text that is written at `location`, and may go on over several lines.
PlacedText placed_at(std::string_view text, Location location);
/// Text that was computed, so that no edit at `location` could change it.
PlacedText computed_at(std::string_view text, Location location);

// A value that cannot be known stands in a text as its name between two control characters. It passes through
// assignments, files and nested shells as any text does, and no file can spell it.

inline constexpr char kUnknownMark = '\x1A';
/// Starts the name of a variable that nothing is seen to set, though the base image or the caller may.
inline constexpr char kInheritedMark = '\x19';
inline constexpr char kMarkEnd = '\x18';

std::string unknown_value(std::string_view name);
std::string inherited_value(std::string_view name);
bool is_unknown(std::string_view text);
/// With `$NAME` for each unknown value.
std::string shown(std::string_view text);
/// With each inherited variable taken as empty, which is what tests of flags such as `$DEBUG` assume.
std::string without_inherited(std::string_view text);

}  // namespace abibot
