#include <algorithm>
#include <cctype>
#include <map>

#include "analyzers/base/text/text.hpp"
#include "bot/builds/stated/hcl_evaluator.hpp"

namespace abibot::stated {
namespace {

using Arguments = std::vector<Value>;

Value hcl_format(const Arguments& given) {
  const PlacedText& pattern = given[0].text;
  PlacedText result;
  std::size_t from = 0;
  std::size_t next = 1;
  for (std::size_t at = 0; (at = pattern.text.find('%', from)) != std::string::npos; from = at + 2) {
    const char verb = at + 1 < pattern.text.size() ? pattern.text[at + 1] : ' ';
    if (verb != '%' && (next == given.size() || (verb != 's' && verb != 'v' && verb != 'd')))
      return Value::unknown("format");
    result.append(pattern.substr(from, at - from));
    append_within_limit(result, verb == '%' ? unplaced("%") : given[next++].text);
  }
  result.append(pattern.substr(from));
  return Value::of(std::move(result));
}

Value hcl_join(const PlacedText& separator, const std::vector<Value>& items) {
  PlacedText result;
  for (const Value& item : items) {
    if (&item != &items.front()) result.append(separator);
    append_within_limit(result, item.text);
  }
  return Value::of(std::move(result));
}

Value hcl_split(const std::string& separator, const PlacedText& text) {
  if (separator.empty()) return Value::unknown("split");
  Value parts = Value::list();
  for (std::size_t from = 0; from <= text.text.size();) {
    const std::size_t end = std::min(text.text.find(separator, from), text.text.size());
    parts.items.push_back(Value::of(text.substr(from, end - from)));
    from = end + separator.size();
  }
  return parts;
}

Value hcl_replace(const Arguments& given) {
  const Value parts = hcl_split(given[1].str(), given[0].text);
  return parts.is_list() ? hcl_join(given[2].text, parts.items) : parts;
}

Value hcl_flatten(const Arguments& given) {
  Value flat = Value::list();
  for (const Value& item : given) {
    const std::vector<Value> inner = item.is_list() ? hcl_flatten(item.items).items : std::vector{item};
    flat.items.insert(flat.items.end(), inner.begin(), inner.end());
  }
  return flat;
}

Value hcl_concat(const Arguments& given) {
  Value all = Value::list();
  for (const Value& list : given) all.items.insert(all.items.end(), list.items.begin(), list.items.end());
  return all;
}

Value hcl_merge(const Arguments& given) {
  Value all = Value::map();
  for (const Value& map : given) all.merge(map);
  return all;
}

Value hcl_keys(const Arguments& given, bool values) {
  Value list = Value::list(given[0].items);
  std::ranges::sort(list.items, {}, &Value::key);
  for (Value& item : list.items) item = values ? item : Value::of(item.key);
  return list;
}

Value hcl_letters(Value text, int (*change)(int)) {
  for (char& letter : text.text.text) letter = static_cast<char>(change(static_cast<unsigned char>(letter)));
  return Value::of(std::move(text.text));
}

/// `end` is an index for `slice` and a length for `substr`.
Value hcl_part(const Arguments& given) {
  const std::size_t size = given[0].is_list() ? given[0].items.size() : given[0].str().size();
  const auto from = parse_unsigned(given[1].str());
  const auto end = given[2].str() == "-1" ? size : parse_unsigned(given[2].str());
  if (!from || !end || *from > size) return Value::unknown("part");
  if (!given[0].is_list()) return Value::of(given[0].text.substr(*from, std::min(*end, size - *from)));
  const auto first = given[0].items.begin();
  return Value::list(
      {first + static_cast<std::ptrdiff_t>(*from), first + static_cast<std::ptrdiff_t>(std::clamp(*end, *from, size))});
}

Value hcl_without(const Value& text, const std::string& part, bool prefix) {
  if (prefix ? !text.str().starts_with(part) : !text.str().ends_with(part)) return text;
  return Value::of(text.text.substr(prefix ? part.size() : 0, text.str().size() - part.size()));
}

struct HclFunction {
  std::size_t least_arguments;
  Value (*call)(const Arguments&);
};

const std::map<std::string_view, HclFunction>& hcl_functions() {
  using A = const Arguments&;
  static const std::map<std::string_view, HclFunction> kFunctions = {
      {"and", {2, [](A a) { return Value::flag(a[0].str() == "true" && a[1].str() == "true"); }}},
      {"coalesce",
       {1, [](A a) { return *std::find_if(a.begin(), a.end() - 1, [](const Value& v) { return bool(v); }); }}},
      {"compact",
       {1,
        [](A a) {
          Value list = a[0];
          std::erase_if(list.items, [](const Value& v) { return v.str().empty(); });
          return list;
        }}},
      {"concat", {1, hcl_concat}},
      {"contains",
       {2,
        [](A a) {
          return Value::flag(std::ranges::any_of(a[0].items, [&](const Value& v) { return same_value(v, a[1]); }));
        }}},
      {"element",
       {2,
        [](A a) {
          return a[0].items.empty() ? Value() : a[0].items[parse_unsigned(a[1].str()).value_or(0) % a[0].items.size()];
        }}},
      {"equal", {2, [](A a) { return Value::flag(same_value(a[0], a[1])); }}},
      {"flatten", {1, hcl_flatten}},
      {"format", {1, hcl_format}},
      {"join", {2, [](A a) { return hcl_join(a[0].text, hcl_concat({a.begin() + 1, a.end()}).items); }}},
      {"jsondecode", {1, [](A a) { return parse_document(a[0].text); }}},
      {"keys", {1, [](A a) { return hcl_keys(a, false); }}},
      {"length", {1, [](A a) { return Value::number(static_cast<double>(a[0].items.size())); }}},
      {"lookup", {3, [](A a) { return a[0][a[1].str()] ? a[0][a[1].str()] : a[2]; }}},
      {"lower", {1, [](A a) { return hcl_letters(a[0], [](int c) { return std::tolower(c); }); }}},
      {"merge", {1, hcl_merge}},
      {"not", {1, [](A a) { return Value::flag(a[0].str() != "true"); }}},
      {"notequal", {2, [](A a) { return Value::flag(!same_value(a[0], a[1])); }}},
      {"or", {2, [](A a) { return Value::flag(a[0].str() == "true" || a[1].str() == "true"); }}},
      {"replace", {3, hcl_replace}},
      {"sanitize",
       {1, [](A a) { return hcl_letters(a[0], [](int c) { return std::isalnum(c) != 0 || c == '-' ? c : '_'; }); }}},
      {"slice", {3, hcl_part}},
      {"split", {2, [](A a) { return hcl_split(a[0].str(), a[1].text); }}},
      {"strlen", {1, [](A a) { return Value::number(static_cast<double>(a[0].str().size())); }}},
      {"substr", {3, hcl_part}},
      {"trimprefix", {2, [](A a) { return hcl_without(a[0], a[1].str(), true); }}},
      {"trimspace", {1, [](A a) { return Value::of(trimmed(a[0].text)); }}},
      {"trimsuffix", {2, [](A a) { return hcl_without(a[0], a[1].str(), false); }}},
      {"try", {1, [](A a) { return *std::find_if(a.begin(), a.end() - 1, [](const Value& v) { return bool(v); }); }}},
      {"upper", {1, [](A a) { return hcl_letters(a[0], [](int c) { return std::toupper(c); }); }}},
      {"values", {1, [](A a) { return hcl_keys(a, true); }}},
  };
  return kFunctions;
}

}  // namespace

Value call_hcl_function(std::string_view name, const std::vector<Value>& arguments) {
  const auto found = hcl_functions().find(name);
  const bool known = name == "format" || std::ranges::none_of(arguments, &Value::has_unknown);
  if (!known || found == hcl_functions().end() || arguments.size() < found->second.least_arguments)
    return Value::unknown(name);
  return found->second.call(arguments);
}

}  // namespace abibot::stated
