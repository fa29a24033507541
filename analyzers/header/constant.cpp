#include "analyzers/header/constant.hpp"

#include <array>
#include <string_view>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// Also bounds the depth of the recursion.
constexpr std::size_t kConstantTokenLimit = 256;
/// From the loosest to the tightest.
constexpr std::array<std::string_view, 6> kOperatorLevels = {"|", "^", "&", "<< >>", "+ -", "* / %"};

/// Unsigned, so that overflow is defined.
using Number = std::optional<std::uint64_t>;

Number literal_value(std::string_view token) {
  const std::string text = replace_all(lower(token), "'", "");
  const auto digits = std::string_view(text).substr(0, text.find_last_not_of("ul") + 1);
  if (digits.starts_with("0x")) return parse_unsigned(digits.substr(2), 16);
  if (digits.starts_with("0b")) return parse_unsigned(digits.substr(2), 2);
  return parse_unsigned(digits, digits.starts_with('0') ? 8 : 10);
}

Number apply_operator(char symbol, std::uint64_t a, std::uint64_t b) {
  // What these give for a negative number depends on its type.
  const bool negative = ((a | b) >> 63) != 0;
  switch (symbol) {
    case '|':
      return a | b;
    case '^':
      return a ^ b;
    case '&':
      return a & b;
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '<':
      return b < 64 ? Number(a << b) : std::nullopt;
    case '>':
      return b < 64 && !negative ? Number(a >> b) : std::nullopt;
    default:
      return b != 0 && !negative ? Number(symbol == '/' ? a / b : a % b) : std::nullopt;
  }
}

struct ConstantParser {
  const std::vector<std::string>& tokens;
  std::size_t next = 0;

  Number operand() {
    if (next == tokens.size()) return std::nullopt;
    const std::string& token = tokens[next++];
    if (token == "(") {
      const Number inner = expression(0);
      if (next == tokens.size()) return std::nullopt;
      return tokens[next++] == ")" ? inner : std::nullopt;
    }
    if (token != "-" && token != "+" && token != "~") return literal_value(token);
    const Number inner = operand();
    if (!inner || token == "+") return inner;
    return token == "-" ? 0 - *inner : ~*inner;
  }

  Number expression(std::size_t level) {
    if (level == kOperatorLevels.size()) return operand();
    Number left = expression(level + 1);
    while (left && next < tokens.size() && has(split_words(kOperatorLevels[level]), tokens[next])) {
      const char symbol = tokens[next++][0];
      const Number right = expression(level + 1);
      left = right ? apply_operator(symbol, *left, *right) : std::nullopt;
    }
    return left;
  }
};

}  // namespace

std::optional<std::int64_t> evaluate_constant(const std::vector<std::string>& tokens) {
  if (tokens.size() > kConstantTokenLimit) return std::nullopt;
  ConstantParser parser{tokens};
  const Number value = parser.expression(0);
  if (!value || parser.next != tokens.size()) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

}  // namespace abibot
