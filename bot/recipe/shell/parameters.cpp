// `$NAME` and the forms of `${NAME…}`.

#include <algorithm>
#include <cctype>

#include "analyzers/base/text/text.hpp"
#include "bot/recipe/shell/shell.hpp"

namespace abibot {
namespace {

/// Matching a pattern at every place and length is cubic, and no version or address is this long.
constexpr std::size_t kLongestEditedValue = 512;

/// `${NAME#pattern}` and its three relatives.
PlacedText without_affix(const PlacedText& value, std::string_view operation, const std::string& pattern) {
  const std::string_view text = value.text;
  const bool prefix = operation.front() == '#';
  for (std::size_t tried = 0; tried <= text.size(); ++tried) {
    const std::size_t size = operation.size() == 2 ? text.size() - tried : tried;
    if (glob_match(pattern, prefix ? text.substr(0, size) : text.substr(text.size() - size))) {
      return prefix ? value.substr(size) : value.substr(0, text.size() - size);
    }
  }
  return value;
}

/// `${NAME/pattern/text}` and its three relatives.
PlacedText with_replacement(const PlacedText& value, std::string_view operation, const std::string& pattern,
                            const PlacedText& replacement) {
  const std::string_view text = value.text;
  const std::size_t longest = contains(pattern, "*") ? text.size() : pattern.size();
  const bool anchored = operation == "/#" || operation == "/%";
  PlacedText result;
  std::size_t done = 0;
  for (std::size_t at = 0; at <= text.size() && (at == 0 || operation != "/#"); ++at) {
    const auto matches = [&](std::size_t size) {
      return (operation != "/%" || at + size == text.size()) && glob_match(pattern, text.substr(at, size));
    };
    std::size_t size = std::min(longest, text.size() - at);
    while (size > 0 && !matches(size)) --size;
    if (size == 0 && !(anchored && matches(0))) continue;
    result.append(value.substr(done, at - done));
    result.append(replacement);
    done = at + size;
    if (operation != "//") break;
    at = done - 1;
  }
  result.append(value.substr(done));
  return result;
}

PlacedText with_case_changed(const PlacedText& value, std::string_view operation) {
  std::string text = value.text;
  for (std::size_t i = 0; i < text.size() && (i == 0 || operation.size() == 2); ++i) {
    const auto letter = static_cast<unsigned char>(text[i]);
    text[i] = static_cast<char>(operation[0] == '^' ? std::toupper(letter) : std::tolower(letter));
  }
  return text == value.text ? value : computed_at(text, value.locate(0));
}

/// The start and the end that `${NAME:offset:length}` selects of so many items.
std::pair<std::size_t, std::size_t> slice_of(std::size_t count, std::int64_t offset, std::int64_t length) {
  const auto size = static_cast<std::int64_t>(count);
  const std::int64_t start = offset < -size ? size : offset < 0 ? size + offset : std::min(offset, size);
  return {start, std::max(start, length < 0 ? size + std::max(length, -size) : start + std::min(length, size - start))};
}

/// `@` or `*` if the part stands for all arguments or all items of an array; else empty.
std::string_view list_sign(const ShellPart& part) {
  const std::string_view sign = part.subscript.empty() ? part.text.text : literal_text(part.subscript);
  return sign == "@" || sign == "*" ? sign : "";
}

}  // namespace

/// Nothing for a variable that is unset, or that nothing is seen to set.
std::optional<std::vector<PlacedText>> Shell::look_up(const ShellPart& part) {
  const std::string name = part.operation == "indirect" ? value(part.text.text).text : part.text.text;
  const auto one = [&](const std::string& text) { return std::vector{computed_at(text, part.text.locate(0))}; };
  const auto item = [](const std::vector<PlacedText>& items, std::size_t index) {
    return index < items.size() ? std::optional(std::vector{items[index]}) : std::nullopt;
  };
  if (const auto number = parse_unsigned(name)) return item(state.arguments, *number);
  // `${@:1}` counts from `$0`.
  if (name == "@" || name == "*")
    return std::vector(state.arguments.begin() + (part.operation == ":" ? 0 : 1), state.arguments.end());
  if (name == "#") return one(std::to_string(state.arguments.size() - 1));
  if (name == "?" && status_ != Truth::maybe) return one(status_ == Truth::yes ? "0" : "1");
  if (name == "BASH_SOURCE") return item(sources_, sources_.size() - 1);
  if (name == "PWD") return std::vector{value(name)};
  if (shell_name_length(name) == 0 || name == "RANDOM") return one(unknown_value(name));

  const std::string key = list_sign(part).empty() ? expand(part.subscript).text : "";
  const auto index = list_sign(part).empty() ? calculate({{.text = {key}}}) : 0;
  const auto found = state.variables.find(name);
  if (found == state.variables.end() || found->second.values.empty()) return std::nullopt;
  const ShellVariable& variable = found->second;
  if (part.operation == "keys") {
    std::vector<PlacedText> keys;
    keys.reserve(variable.values.size());
    for (std::size_t i = 0; i < variable.values.size(); ++i)
      keys.push_back(one(variable.keys ? (*variable.keys)[i] : std::to_string(i))[0]);
    return keys;
  }
  if (!list_sign(part).empty()) return variable.values;
  if (variable.keys && !is_unknown(key))
    return item(variable.values, std::ranges::find(*variable.keys, key) - variable.keys->begin());
  if (!index) return one(unknown_value(name));
  return item(variable.values, static_cast<std::size_t>(*index) + (*index < 0 ? variable.values.size() : 0));
}

PlacedText Shell::edited(const ShellPart& part, const PlacedText& text) {
  const std::string& operation = part.operation;
  // What is derived from an inherited variable is as much in the hands of the base image as that is.
  if (!text.text.empty() && without_inherited(text.text).empty()) return text;
  PlacedText unknown = computed_at(unknown_value(part.text.text), part.text.locate(0));
  if (is_unknown(text.text) || text.text.size() > kLongestEditedValue) return unknown;
  if (operation == "length") return computed_at(std::to_string(text.text.size()), part.text.locate(0));
  if (operation == ":") {
    const auto offset = calculate(part.operands[0]);
    const auto length = part.operands.size() > 1 ? calculate(part.operands[1]) : kLongestEditedValue;
    if (!offset || !length) return unknown;
    const auto [start, end] = slice_of(text.text.size(), *offset, *length);
    return text.substr(start, end - start);
  }
  if (operation[0] == '^' || operation[0] == ',') return with_case_changed(text, operation);
  const std::string wanted = pattern(part.operands[0]);
  if (is_unknown(wanted) || wanted.size() > kLongestEditedValue) return unknown;
  spend(text.text.size() * (contains(wanted, "*") && operation[0] == '/' ? text.text.size() : wanted.size()) / 16);
  if (operation[0] == '#' || operation[0] == '%') return without_affix(text, operation, wanted);
  if (operation[0] != '/') return unknown;
  const PlacedText replacement = part.operands.size() > 1 ? expand(part.operands[1]) : PlacedText();
  spend(replacement.text.size() * text.text.size() / 64);
  return with_replacement(text, operation, wanted, replacement);
}

std::vector<PlacedText> Shell::parameter(const ShellPart& part) {
  const std::string& name = part.text.text;
  const std::string& operation = part.operation;
  const std::string_view list = list_sign(part);
  auto values = look_up(part);
  const bool empty =
      !values || values->empty() || (values->size() == 1 && without_inherited(values->front().text).empty());
  const bool missing = operation.starts_with(':') ? empty : !values;
  const char sign = operation.empty() || operation.size() > 2 ? '\0' : operation.back();
  if (sign == '+' && missing) return list == "@" ? std::vector<PlacedText>() : std::vector<PlacedText>(1);
  if (sign == '+') return list == "@" ? fields(part.operands) : std::vector{expand(part.operands[0])};
  if ((sign == '-' || sign == '=') && missing) {
    values = {expand(part.operands[0])};
    if (sign == '=') assign(name, values->front());
    return *values;
  }
  if (!values && list.empty()) {
    const bool plain = part.subscript.empty() && !parse_unsigned(name) && operation != "indirect";
    values = {plain ? value(name) : PlacedText{.gap = true}};
  }
  std::vector<PlacedText> items = std::move(values).value_or(std::vector<PlacedText>());
  if (!list.empty() && operation == "length") return {computed_at(std::to_string(items.size()), part.text.locate(0))};
  if (!list.empty() && operation == ":") {
    const auto offset = calculate(part.operands[0]);
    const auto length =
        part.operands.size() > 1 ? calculate(part.operands[1]) : static_cast<std::int64_t>(items.size());
    if (!offset || !length) return {computed_at(unknown_value(name), part.text.locate(0))};
    const auto [start, end] = slice_of(items.size(), *offset, *length);
    items = std::vector(items.data() + start, items.data() + end);
  } else if (!operation.empty() && operation != "keys" && operation != "indirect" && sign != '-' && sign != '=' &&
             sign != '?') {
    for (PlacedText& item : items) item = edited(part, item);
  }
  if (list != "*" || !part.quoted) return items;
  const auto separators = state.variables.find("IFS");
  const std::string separator = separators == state.variables.end() ? " " : value("IFS").text.substr(0, 1);
  PlacedText joined;
  for (const PlacedText& item : items) {
    if (&item != items.data()) joined.append(computed_at(separator, item.locate(0)));
    joined.append(item);
  }
  return {joined};
}

}  // namespace abibot
