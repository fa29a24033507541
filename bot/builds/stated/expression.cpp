#include "bot/builds/stated/expression.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/stated/expression_functions.hpp"

namespace abibot::stated {
namespace {

constexpr int kDeepestExpression = 50;
/// The runner's own limit.
constexpr std::size_t kLongestExpression = 21'000;

Value member(const Value& owner, const Value& name) {
  if (owner.has_unknown()) return owner;
  if (name.has_unknown()) return name;
  if (owner.is_list()) {
    const double index = number_of(name);
    return index >= 0 && index < static_cast<double>(owner.items.size()) ? owner.items[static_cast<std::size_t>(index)]
                                                                         : Value();
  }
  if (const Value* exact = owner.find(name.str())) return *exact;
  const std::string wanted = lower(name.str());
  const auto found = std::ranges::find_if(owner.items, [&](const Value& item) { return lower(item.key) == wanted; });
  if (found != owner.items.end()) return *found;
  return owner["*"] ? Value::unknown(name.str(), owner["*"].optional) : Value();
}

Value compare(std::string_view sign, const Value& a, const Value& b) {
  if (a.has_unknown() || b.has_unknown()) return Value::unknown("condition");
  const std::partial_ordering order = loose_order(a, b);
  if (sign == "==" || sign == "!=") return Value::flag(std::is_eq(order) == (sign == "=="));
  if (sign.size() == 2 && std::is_eq(order)) return Value::flag(true);
  return Value::flag(sign[0] == '<' ? std::is_lt(order) : std::is_gt(order));
}

/// Evaluates while it parses. Expressions have no effects, so both sides of `&&` and `||` may be worked out.
class ExpressionReader {
 public:
  ExpressionReader(const PlacedText& source, const Value& contexts) : source_(source), contexts_(contexts) {}

  Value read() {
    if (source_.text.size() > kLongestExpression) {
      throw Error(fmt::format("an expression is longer than {} bytes", kLongestExpression), Error::Kind::limit);
    }
    Value value = alternatives();
    if (!rest().empty()) refuse();
    return value;
  }

 private:
  [[noreturn]] void refuse() const {
    throw Error(fmt::format("the expression {} is malformed", code(shorten(trim(source_.text), 80))));
  }

  std::string_view rest() {
    at_ = std::min(source_.text.find_first_not_of(" \t\r\n", at_), source_.text.size());
    return std::string_view(source_.text).substr(at_);
  }

  bool take(std::string_view sign) {
    if (!rest().starts_with(sign)) return false;
    at_ += sign.size();
    return true;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) refuse();
  }

  std::string_view word(std::string_view further) {
    const std::string_view text = rest();
    const auto end = std::ranges::find_if(text, [&](char letter) {
      return std::isalnum(static_cast<unsigned char>(letter)) == 0 && further.find(letter) == std::string_view::npos;
    });
    if (end == text.begin()) refuse();
    at_ += static_cast<std::size_t>(end - text.begin());
    return {text.begin(), end};
  }

  Value alternatives() {
    if (++depth_ > kDeepestExpression) {
      throw Error(fmt::format("an expression is nested deeper than {}", kDeepestExpression), Error::Kind::limit);
    }
    Value left = conjunction();
    while (take("||")) {
      Value right = conjunction();
      const auto holds = truthiness(left);
      if (holds == false || left.optional || (!holds && right.kind == Value::Kind::boolean && right.str() == "true")) {
        left = std::move(right);
      }
    }
    --depth_;
    return left;
  }

  Value conjunction() {
    Value left = comparison({"==", "!="});
    while (take("&&")) {
      Value right = comparison({"==", "!="});
      const auto holds = truthiness(left);
      if (holds == true || (!holds && truthiness(right) == false)) left = std::move(right);
    }
    return left;
  }

  Value comparison(std::initializer_list<std::string_view> signs) {
    const auto operand = [&] { return signs.size() == 2 ? comparison({"<=", ">=", "<", ">"}) : negation(); };
    Value left = operand();
    for (;;) {
      const auto* sign = std::ranges::find_if(signs, [&](std::string_view one) { return take(one); });
      if (sign == signs.end()) return left;
      left = compare(*sign, left, operand());
    }
  }

  Value negation() {
    int count = 0;
    while (take("!")) ++count;
    Value value = path();
    if (count == 0) return value;
    const auto holds = truthiness(value);
    return holds ? Value::flag(*holds == (count % 2 == 0)) : Value::unknown("condition");
  }

  Value path() {
    Value value;
    const Value* owner = primary(value);
    bool filtered = false;
    for (;; owner = &value) {
      const bool bracket = take("[");
      if (!bracket && !take(".")) return *owner;
      const bool every = take("*");
      const Value name = every ? Value() : bracket ? alternatives() : Value::of(word("_-"));
      if (bracket) expect("]");
      if (owner->has_unknown() || (!every && !filtered)) {
        value = member(*owner, name);
        continue;
      }
      Value found = Value::list(filtered ? std::vector<Value>() : owner->items);
      for (const Value& item : filtered ? owner->items : std::vector<Value>()) {
        if (every) found.items.insert(found.items.end(), item.items.begin(), item.items.end());
        if (Value inner = every ? Value() : member(item, name)) found.items.push_back(std::move(inner));
      }
      value = std::move(found);
      filtered = true;
    }
  }

  /// Points at a context, which is too large to copy for each look-up, or else at `value`.
  const Value* primary(Value& value) {
    if (take("(")) {
      value = alternatives();
      expect(")");
    } else if (take("'")) {
      value = Value::of(quoted());
    } else if (!rest().empty() && contains("0123456789-+.", rest().substr(0, 1))) {
      const std::string_view digits = word(".+-");
      const double number = number_of(Value::of(digits));
      if (std::isnan(number)) refuse();
      value = Value::number(number);
    } else if (const std::string name = lower(word("_-")); take("(")) {
      std::vector<Value> arguments;
      for (; !take(")"); arguments.push_back(alternatives())) {
        if (!arguments.empty()) expect(",");
      }
      value = call_expression_function(name, arguments);
    } else if (name == "true" || name == "false") {
      value = Value::flag(name == "true");
    } else if (const Value* context = contexts_.find(name)) {
      return context;
    } else if (name != "null") {
      value = Value::unknown(name);
    }
    return &value;
  }

  PlacedText quoted() {
    PlacedText text;
    for (;;) {
      const std::size_t end = source_.text.find('\'', at_);
      if (end == std::string::npos) refuse();
      const bool doubled = end + 1 < source_.text.size() && source_.text[end + 1] == '\'';
      text.append(source_.substr(at_, end - at_ + (doubled ? 1 : 0)));
      at_ = end + (doubled ? 2 : 1);
      if (!doubled) return text;
    }
  }

  const PlacedText& source_;
  const Value& contexts_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

std::size_t closing_braces(std::string_view text, std::size_t at) {
  for (bool in_quotes = false; at + 1 < text.size(); ++at) {
    if (text[at] == '\'') in_quotes = !in_quotes;
    if (!in_quotes && text.substr(at, 2) == "}}") return at;
  }
  throw Error("a `${{` is not closed");
}

Value interpolate_text(const PlacedText& text, const Value& contexts) {
  PlacedText result;
  std::size_t from = 0;
  for (std::size_t open = 0; (open = text.text.find("${{", from)) != std::string::npos;) {
    const std::size_t close = closing_braces(text.text, open);
    Value value = evaluate_expression(text.substr(open + 3, close - open - 3), contexts);
    if (close + 2 - open == trim(text.text).size()) return value;
    result.append(text.substr(from, open - from));
    append_within_limit(result, printed(value));
    from = close + 2;
  }
  result.append(text.substr(from));
  return Value::of(std::move(result));
}

}  // namespace

Value evaluate_expression(const PlacedText& expression, const Value& contexts) {
  return ExpressionReader(expression, contexts).read();
}

Value interpolate(const Value& value, const Value& contexts) {
  Value result{.kind = value.kind};
  if (value.kind == Value::Kind::text) {
    result = interpolate_text(value.text, contexts);
  } else {
    result.text = value.kind == Value::Kind::number ? printed(value) : value.text;
    std::size_t weight = 0;
    for (const Value& item : value.items) {
      weight += weight_of(result.items.emplace_back(interpolate(item, contexts)));
      if (weight > kLongestValue)
        throw Error("with its expressions expanded, a value is too large", Error::Kind::limit);
    }
  }
  result.key = value.key;
  return result;
}

std::optional<bool> truthiness(const Value& value) {
  if (value.has_unknown()) return std::nullopt;
  if (value.kind == Value::Kind::text) return !value.str().empty();
  if (value.is_list() || value.is_map()) return true;
  const double number = number_of(value);
  return number != 0 && !std::isnan(number);
}

bool may_run(const Value& condition, const Value& contexts) {
  if (!condition) return true;
  const bool bare = condition.kind == Value::Kind::text && !contains(condition.str(), "${{");
  if (bare && trim(condition.str()).empty()) return true;
  return truthiness(bare ? evaluate_expression(condition.text, contexts) : interpolate(condition, contexts)) != false;
}

Value open_map(bool optional) {
  Value map;
  map.set("*", Value::unknown("any", optional));
  return map;
}

}  // namespace abibot::stated
