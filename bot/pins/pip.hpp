#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "bot/pins/reader.hpp"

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
  PlacedText substr(std::size_t offset, std::size_t size = std::string::npos) const;
};

/// The wheel pin for a PEP 508 requirement, or for the URL or path of a wheel. Nothing for a local project, a URL
/// that names no distribution, or an unresolved text. Throws Error if it is malformed.
///
/// In `torch==${VERSION}` the operator and the version are written apart. The pin's text is then the bare version, at
/// the place where the variable got it, so that a suggestion can edit it.
std::optional<Pin> requirement_pin(const PlacedText& requirement);

/// Adds the pins and includes of one `pip install` or `uv pip install`, given the words after `install`. Each gets the
/// command's index options, `--no-deps` and `step`. `index` is what the environment sets, such as `PIP_INDEX_URL`.
/// A word that is unresolved or no requirement is passed over.
void add_pip_install(FilePins& file, const std::vector<PlacedText>& arguments, int step, IndexOptions index = {});

}  // namespace abibot
