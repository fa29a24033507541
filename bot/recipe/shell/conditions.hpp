#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bot/recipe/shell/command.hpp"

namespace abibot {

class Shell;

/// The outcome of `test WORDS`, or with `extended` of `[[ WORDS ]]`, in which the right side of `==` is a pattern.
Truth outcome_of_test(std::span<const PlacedText> words, bool extended, Shell& shell);

Truth matches_pattern(std::string_view text, std::string_view pattern);

std::optional<std::int64_t> parse_integer(std::string_view text);

struct ArithmeticVariables {
  std::function<std::string(std::string_view name)> get;
  /// Takes nothing for a value that cannot be known.
  std::function<void(const std::string& name, std::optional<std::int64_t>)> set;
};

/// The value of `$(( expression ))`; nothing if it cannot be known.
std::optional<std::int64_t> evaluate_arithmetic(std::string_view expression, const ArithmeticVariables& variables);

}  // namespace abibot
