#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace abibot {

/// The value of tokens that form an integer expression of literals, parentheses and arithmetic or bitwise operators.
std::optional<std::int64_t> evaluate_constant(const std::vector<std::string>& tokens);

}  // namespace abibot
