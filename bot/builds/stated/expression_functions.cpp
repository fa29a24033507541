#include "bot/builds/stated/expression_functions.hpp"

#include <algorithm>
#include <limits>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot::stated {
namespace {

Value format_positions(const std::vector<Value>& arguments) {
  const PlacedText pattern = printed(arguments[0]);
  const std::string_view text = pattern.text;
  PlacedText result;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find_first_of("{}", from)) != std::string_view::npos;) {
    const bool doubled = at + 1 < text.size() && text[at + 1] == text[at];
    result.append(pattern.substr(from, at - from + (doubled ? 1 : 0)));
    const std::size_t close = doubled ? at + 1 : text.find('}', at + 1);
    if (!doubled) {
      const auto index = parse_unsigned(text.substr(at + 1, close - at - 1));
      if (close == std::string_view::npos || !index || *index >= arguments.size() - 1) {
        throw Error("the pattern " + code(shorten(text, 80)) + " does not fit the arguments of `format`");
      }
      append_within_limit(result, printed(arguments[*index + 1]));
    }
    from = close + 1;
  }
  result.append(pattern.substr(from));
  return Value::of(std::move(result));
}

Value join_items(const std::vector<Value>& arguments) {
  PlacedText result;
  const std::vector<Value> items = arguments[0].as_list();
  for (const Value& item : items) {
    if (&item != &items.front()) result.append(arguments.size() > 1 ? printed(arguments[1]) : unplaced(","));
    append_within_limit(result, printed(item));
  }
  return Value::of(std::move(result));
}

Value search(std::string_view name, const Value& whole, const Value& part) {
  if (name == "contains" && whole.is_list()) {
    if (part.has_unknown() || std::ranges::any_of(whole.items, &Value::has_unknown)) return Value::unknown("condition");
    return Value::flag(
        std::ranges::any_of(whole.items, [&](const Value& item) { return std::is_eq(loose_order(item, part)); }));
  }
  const std::string text = lower(printed(whole).text);
  const std::string wanted = lower(printed(part).text);
  const bool found = name == "contains"     ? contains(text, wanted)
                     : name == "startswith" ? text.starts_with(wanted)
                                            : text.ends_with(wanted);
  return part.has_unknown() || (whole.has_unknown() && !found) ? Value::unknown("condition") : Value::flag(found);
}

}  // namespace

double number_of(const Value& value) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  if (value.is_list() || value.is_map()) return kNone;
  if (value.kind == Value::Kind::boolean) return value.str() == "true" ? 1 : 0;
  const std::string_view text = trim(value.str());
  if (const auto hex = text.starts_with("0x") ? parse_unsigned(text.substr(2), 16) : std::nullopt)
    return static_cast<double>(*hex);
  return text.empty() ? 0 : parse_number(text.substr(text.starts_with('+') ? 1 : 0)).value_or(kNone);
}

PlacedText printed(const Value& value) {
  if (value.is_list() || value.is_map()) return unplaced(value.is_list() ? "Array" : "Object");
  if (value.kind != Value::Kind::number) return value.text;
  const std::string digits = Value::number(number_of(value)).str();
  return value.str().starts_with(digits) ? value.text.substr(0, digits.size()) : unplaced(digits);
}

std::partial_ordering loose_order(const Value& a, const Value& b) {
  if (a.kind == Value::Kind::text && b.kind == Value::Kind::text) return lower(a.str()) <=> lower(b.str());
  return number_of(a) <=> number_of(b);
}

Value call_expression_function(std::string_view name, const std::vector<Value>& arguments) {
  if (name == "always" || name == "success") return Value::flag(true);
  if (name == "failure" || name == "cancelled") return Value::flag(false);
  if (arguments.empty()) return Value::unknown(name);
  if (name == "format") return format_positions(arguments);
  if (name == "join") return join_items(arguments);
  if (name == "tojson") return Value::of(to_json(arguments[0]));
  if (name == "fromjson") {
    // An empty text is the output of a step that did not run, or that was not understood.
    const bool known = !arguments[0].has_unknown() && !trim(arguments[0].str()).empty();
    // The runner reads one list or object, and does not mind what follows it.
    const std::string& text = arguments[0].str();
    const std::size_t end =
        known && contains("[{", trim(text).substr(0, 1)) ? text.find_last_of("]}") + 1 : text.size();
    return known ? parse_document(arguments[0].text.substr(0, end)) : Value::unknown(name);
  }
  if (arguments.size() == 2 && (name == "contains" || name == "startswith" || name == "endswith")) {
    return search(name, arguments[0], arguments[1]);
  }
  if (name == "case" && arguments.size() % 2 == 1) {
    for (std::size_t i = 0; i + 1 < arguments.size(); i += 2) {
      if (arguments[i].has_unknown()) return Value::unknown(name);
      if (arguments[i].str() == "true") return arguments[i + 1];
    }
    return arguments.back();
  }
  return Value::unknown(name);
}

}  // namespace abibot::stated
