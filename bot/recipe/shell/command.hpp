#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bot/formats/placed_text.hpp"

namespace abibot {

/// Ordered so that `min` is "and" and `max` is "or".
enum class Truth : std::uint8_t { no, maybe, yes };

inline Truth truth_of(bool value) {
  return value ? Truth::yes : Truth::no;
}

inline Truth opposite(Truth truth) {
  return truth == Truth::maybe ? truth : truth_of(truth == Truth::no);
}

/// A simple command, with its words expanded.
struct ShellCommand {
  /// Never empty.
  std::vector<PlacedText> words;
  Location location;
  /// What a pipe, a file or a here-document gives it.
  std::optional<PlacedText> input;
  /// False in a branch whose test cannot be decided.
  bool certain = true;
  /// `||` or `if` stands ready for its failure.
  bool may_fail = false;
  /// A shell was told to run the first word, which is the path of a script or its unknown text.
  bool script = false;
};

struct ShellResult {
  Truth status = Truth::yes;
  /// Nothing if it cannot be known.
  std::optional<PlacedText> output;
};

}  // namespace abibot
