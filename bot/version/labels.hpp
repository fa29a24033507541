#pragma once

#include <compare>
#include <string_view>

namespace abibot {

enum class NumbersSort { first, last };

/// Orders labels such as `rc.10` part by part: numbers by value, words by their letters, and a label before its
/// continuations.
std::weak_ordering compare_labels(std::string_view a, std::string_view b, NumbersSort numbers);

}  // namespace abibot
