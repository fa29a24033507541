#pragma once

#include <compare>
#include <string_view>
#include <vector>

#include "bot/builds/stated/value.hpp"

// The conversions and functions of GitHub Actions' expressions.

namespace abibot::stated {

/// NaN for what is no number.
double number_of(const Value& value);
PlacedText printed(const Value& value);
/// Texts compare without regard to case, and values of different kinds as numbers.
std::partial_ordering loose_order(const Value& a, const Value& b);

/// `name` is in lower case. A function that needs the runner, such as `hashFiles`, gives an unknown value.
Value call_expression_function(std::string_view name, const std::vector<Value>& arguments);

}  // namespace abibot::stated
