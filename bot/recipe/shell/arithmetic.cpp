#include <algorithm>
#include <array>
#include <cctype>
#include <limits>

#include "analyzers/base/text/text.hpp"
#include "bot/formats/shell_syntax.hpp"
#include "bot/recipe/shell/conditions.hpp"

namespace abibot {
namespace {

using Number = std::optional<std::int64_t>;

/// Each with its precedence. A longer one stands before those that it starts with.
constexpr std::array<std::pair<std::string_view, int>, 13> kOperators = {{{"||", 1},
                                                                          {"&&", 2},
                                                                          {"==", 3},
                                                                          {"!=", 3},
                                                                          {"<=", 4},
                                                                          {">=", 4},
                                                                          {"<", 4},
                                                                          {">", 4},
                                                                          {"+", 5},
                                                                          {"-", 5},
                                                                          {"*", 6},
                                                                          {"/", 6},
                                                                          {"%", 6}}};

Number apply_operator(std::string_view sign, Number left, Number right) {
  if (!left || !right) return std::nullopt;
  const std::int64_t a = *left;
  const std::int64_t b = *right;
  std::int64_t result = 0;
  if (sign == "+") return __builtin_add_overflow(a, b, &result) ? Number() : result;
  if (sign == "-") return __builtin_sub_overflow(a, b, &result) ? Number() : result;
  if (sign == "*") return __builtin_mul_overflow(a, b, &result) ? Number() : result;
  if (sign == "/" || sign == "%") {
    if (b == 0 || a == std::numeric_limits<std::int64_t>::min()) return std::nullopt;
    return sign == "/" ? a / b : a % b;
  }
  if (sign == "||") return a != 0 || b != 0;
  if (sign == "&&") return a != 0 && b != 0;
  if (a == b) return sign == "==" || sign == "<=" || sign == ">=";
  return sign == "!=" || sign.starts_with(a < b ? '<' : '>');
}

class Calculator {
 public:
  Calculator(std::string_view text, const ArithmeticVariables& variables) : rest_(text), variables_(variables) {}

  Number evaluate() {
    const Number result = trim(rest_).empty() ? 0 : choice();
    return trim(rest_).empty() ? result : std::nullopt;
  }

 private:
  bool take(std::string_view sign) {
    rest_ = trim(rest_);
    const bool next = rest_.starts_with(sign);
    if (next) rest_.remove_prefix(sign.size());
    return next;
  }

  Number choice() {
    const Number condition = binary(1);
    if (!take("?")) return condition;
    const Number first = choice();
    const Number second = take(":") ? choice() : std::nullopt;
    return !condition ? std::nullopt : *condition != 0 ? first : second;
  }

  Number binary(int least) {
    Number left = operand();
    while (true) {
      const auto* next =
          std::ranges::find_if(kOperators, [&](const auto& entry) { return trim(rest_).starts_with(entry.first); });
      if (next == kOperators.end() || next->second < least) return left;
      take(next->first);
      left = apply_operator(next->first, left, binary(next->second + 1));
    }
  }

  Number operand() {
    if (take("(")) {
      const Number inner = choice();
      return take(")") ? inner : std::nullopt;
    }
    if (take("!")) return apply_operator("==", operand(), 0);
    const int step = take("++") ? 1 : take("--") ? -1 : 0;
    if (take("-")) return apply_operator("-", 0, operand());
    const bool decimal = take("10#");
    const std::string name(rest_.substr(0, shell_name_length(rest_)));
    rest_.remove_prefix(name.size());
    if (name.empty()) return std::nullopt;
    if (std::isdigit(static_cast<unsigned char>(name[0])) == 0) return variable(name, step);
    // A leading zero makes it octal or hexadecimal, which no build script means.
    return name.size() > 1 && name[0] == '0' && !decimal ? std::nullopt : parse_integer(name);
  }

  Number variable(const std::string& name, int step) {
    const std::string text = variables_.get(name);
    const Number old = text.empty() ? 0 : parse_integer(text);
    const auto store = [&](Number value) {
      variables_.set(name, value);
      return value;
    };
    if (step != 0) return store(apply_operator("+", old, step));
    if (const int later = take("++") ? 1 : take("--") ? -1 : 0; later != 0) {
      store(apply_operator("+", old, later));
      return old;
    }
    for (const std::string_view sign : {"+=", "-=", "*=", "/="}) {
      if (take(sign)) return store(apply_operator(sign.substr(0, 1), old, choice()));
    }
    return !rest_.starts_with("==") && take("=") ? store(choice()) : old;
  }

  std::string_view rest_;
  const ArithmeticVariables& variables_;
};

}  // namespace

std::optional<std::int64_t> evaluate_arithmetic(std::string_view expression, const ArithmeticVariables& variables) {
  // The length bounds the depth of the recursion.
  constexpr std::size_t kLongestArithmetic = 256;
  return expression.size() > kLongestArithmetic ? std::nullopt : Calculator(expression, variables).evaluate();
}

}  // namespace abibot
