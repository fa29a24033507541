#include "bot/builds/stated/value.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/config/yaml.hpp"

namespace abibot::stated {
namespace {

/// Of a map that is put together, where each key is looked for among the others.
constexpr std::size_t kMostKeys = 2000;

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

/// Gives the values of a parsed document the places that they have in its source.
class DocumentPlacer {
 public:
  explicit DocumentPlacer(const PlacedText& source) : source_(source) {
    for (std::size_t at = 0; at < source.text.size(); ++at) {
      if (source.text[at] == '\n') line_starts_.push_back(at + 1);
    }
  }

  Value place(const DataNode& node) const {
    Value value;
    if (node.kind == DataNode::Kind::text) {
      value = scalar(node);
    } else if (node) {
      value.kind = node.kind == DataNode::Kind::list ? Value::Kind::list : Value::Kind::map;
      for (const DataNode& child : node.children) value.items.push_back(place(child));
    }
    value.key = node.key;
    return value;
  }

 private:
  Value scalar(const DataNode& node) const {
    const auto line = std::min(static_cast<std::size_t>(std::max(node.line, 1)), line_starts_.size());
    const auto start =
        std::min(line_starts_[line - 1] + static_cast<std::size_t>(std::max(node.column, 1)) - 1, source_.text.size());
    Value value = Value::of(align(node.text, start));
    if (start > 0 && (source_.text[start - 1] == '"' || source_.text[start - 1] == '\'')) return value;
    if (const std::string word = node.text.size() <= 5 ? lower(node.text) : ""; word == "true" || word == "false") {
      value.kind = Value::Kind::boolean;
      value.text.text = word;
    } else if (parse_number(node.text)) {
      value.kind = Value::Kind::number;
    }
    return value;
  }

  /// A scalar's text is its source without indentation, quotes and escapes, so the two are walked side by side.
  PlacedText align(std::string_view text, std::size_t at) const {
    const std::string_view source = source_.text;
    PlacedText placed;
    while (!text.empty()) {
      const auto same = static_cast<std::size_t>(std::ranges::mismatch(text, source.substr(at)).in1 - text.begin());
      const char written = at < source.size() ? source[at] : '\0';
      if (same > 0) {
        placed.append(source_.substr(at, same));
        text.remove_prefix(same);
        at += same;
      } else if (!is_blank(text[0]) && (is_blank(written) || written == '\\' || written == '\'')) {
        ++at;
      } else {
        const std::size_t size = is_blank(text[0]) ? 1 : text.size();
        Location near = source_.locate(std::min(at, source.size() - 1));
        near.column = 0;
        placed.append(text.substr(0, size), near);
        if (written == '\\' && text[0] != ' ') at = std::min(at + 2, source.size());
        text.remove_prefix(size);
      }
    }
    return placed;
  }

  const PlacedText& source_;
  std::vector<std::size_t> line_starts_ = {0};
};

void write_json_string(PlacedText& json, const PlacedText& text) {
  json.append("\"", {});
  std::size_t from = 0;
  for (std::size_t at = 0; at < text.text.size(); ++at) {
    const char letter = text.text[at];
    if (letter != '"' && letter != '\\' && letter != '\n') continue;
    json.append(text.substr(from, at - from));
    json.append(letter == '\n' ? std::string("\\n") : std::string{'\\', letter}, {});
    from = at + 1;
  }
  append_within_limit(json, text.substr(from));
  json.append("\"", {});
}

void write_json(PlacedText& json, const Value& value) {
  if (value.kind == Value::Kind::text) return write_json_string(json, value.text);
  if (!value.is_list() && !value.is_map()) return append_within_limit(json, value ? value.text : unplaced("null"));
  json.append(value.is_list() ? "[" : "{", {});
  for (const Value& item : value.items) {
    if (&item != &value.items.front()) json.append(",", {});
    if (value.is_map()) {
      write_json_string(json, unplaced(item.key));
      json.append(":", {});
    }
    write_json(json, item);
  }
  json.append(value.is_list() ? "]" : "}", {});
}

}  // namespace

Value Value::of(std::string_view text) {
  return of(unplaced(text));
}

Value Value::flag(bool holds) {
  return {.kind = Kind::boolean, .text = unplaced(holds ? "true" : "false")};
}

Value Value::number(double number) {
  return {.kind = Kind::number, .text = unplaced(fmt::format("{:.15g}", number))};
}

Value Value::unknown(std::string_view name, bool optional) {
  return {.kind = Kind::text, .text = unplaced(unknown_value(name)), .optional = optional};
}

Location Value::location() const {
  if (!text.text.empty()) return text.locate(0);
  for (const Value& item : items) {
    if (Location found = item.location(); found.line > 0) return found;
  }
  return {};
}

const Value* Value::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Value::key);
  return is_map() && found != items.end() ? &*found : nullptr;
}

const Value& Value::operator[](std::string_view name) const {
  static const Value kNull;
  const Value* found = find(name);
  return found != nullptr ? *found : kNull;
}

void Value::set(std::string name, Value value) {
  kind = Kind::map;
  const auto found = std::ranges::find(items, name, &Value::key);
  if (items.size() >= kMostKeys) throw Error(fmt::format("a map has more than {} keys", kMostKeys), Error::Kind::limit);
  value.key = std::move(name);
  (found != items.end() ? *found : items.emplace_back()) = std::move(value);
}

void Value::merge(const Value& other) {
  if (!other.is_map()) return;
  for (const Value& item : other.items) set(item.key, item);
}

std::vector<Value> Value::as_list() const {
  if (is_list() || kind == Kind::null) return items;
  return {*this};
}

PlacedText unplaced(std::string_view text) {
  PlacedText placed;
  placed.append(text, {});
  return placed;
}

PlacedText trimmed(const PlacedText& text) {
  const std::string_view kept = trim(text.text);
  return kept.empty() ? PlacedText()
                      : text.substr(static_cast<std::size_t>(kept.data() - text.text.data()), kept.size());
}

std::vector<PlacedText> pieces_of(const PlacedText& text, std::string_view separators) {
  std::vector<PlacedText> pieces;
  for (std::size_t from = 0; from < text.text.size();) {
    const std::size_t end = std::min(text.text.find_first_of(separators, from), text.text.size());
    if (PlacedText piece = trimmed(text.substr(from, end - from)); !piece.text.empty())
      pieces.push_back(std::move(piece));
    from = end + 1;
  }
  return pieces;
}

void append_within_limit(PlacedText& text, const PlacedText& more) {
  if (text.text.size() + more.text.size() > kLongestValue) {
    throw Error(fmt::format("a value is longer than {} MB", kLongestValue >> 20), Error::Kind::limit);
  }
  text.append(more);
}

std::optional<double> parse_number(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789.-+eE") != std::string_view::npos) return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

bool same_value(const Value& a, const Value& b) {
  if (a.kind != b.kind || a.str() != b.str() || a.items.size() != b.items.size()) return false;
  if (!a.is_map()) return std::ranges::equal(a.items, b.items, same_value);
  return std::ranges::all_of(a.items, [&](const Value& item) { return same_value(item, b[item.key]); });
}

bool refers_to(const Value& value, std::string_view part) {
  return contains(value.str(), part) || std::ranges::any_of(value.items, [&](const Value& item) {
           return item.key != "if" && item.key != "name" && refers_to(item, part);
         });
}

std::size_t weight_of(const Value& value) {
  std::size_t weight = 1 + value.text.pieces.size() + (value.str().size() + value.key.size()) / 64;
  for (const Value& item : value.items) weight += weight_of(item);
  return weight;
}

Value parse_document(const PlacedText& source) {
  // JSON may be indented with tabs, which YAML forbids.
  const bool is_json = trim(source.text).starts_with('{') || trim(source.text).starts_with('[');
  return DocumentPlacer(source).place(parse_yaml(is_json ? replace_all(source.text, "\t", " ") : source.text));
}

PlacedText to_json(const Value& value) {
  PlacedText json;
  write_json(json, value);
  return json;
}

}  // namespace abibot::stated
