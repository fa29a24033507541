#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "analyzers/base/text/text.hpp"

namespace abibot {

/// The most bytes in a version specifier or a Cargo requirement.
inline constexpr std::size_t kVersionRangeLimit = 1024;

/// Takes pieces off the front of a text. A call that finds nothing takes nothing.
struct VersionScanner {
  static constexpr std::string_view kDigits = "0123456789";
  static constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";

  std::string_view rest;

  std::string_view take(std::size_t size) {
    const auto piece = rest.substr(0, size);
    rest.remove_prefix(piece.size());
    return piece;
  }
  /// The first of the words that the text starts with, or an empty text.
  std::string_view one_of(std::initializer_list<std::string_view> words) {
    for (const auto word : words) {
      if (rest.starts_with(word)) return take(word.size());
    }
    return {};
  }
  bool skip(std::string_view word) { return !one_of({word}).empty(); }
  std::string_view run_of(std::string_view letters) { return take(rest.find_first_not_of(letters)); }
  std::string_view until(std::string_view letters) { return take(rest.find_first_of(letters)); }
  void skip_space() { run_of(" \t"); }

  std::optional<std::uint64_t> number() {
    const auto digits = rest.substr(0, rest.find_first_not_of(kDigits));
    const auto value = parse_unsigned(digits);
    if (value) take(digits.size());
    return value;
  }
  /// The number that follows the separator.
  std::optional<std::uint64_t> number_after(std::string_view separator) {
    VersionScanner ahead = *this;
    const auto value = ahead.skip(separator) ? ahead.number() : std::nullopt;
    if (value) *this = ahead;
    return value;
  }
};

}  // namespace abibot
