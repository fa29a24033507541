#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bot/formats/placed_text.hpp"

namespace abibot::stated {

inline constexpr std::size_t kLongestValue = std::size_t{1} << 20;

/// A value of a workflow, a bake file or a compose file. A text remembers where it is written, and may hold parts that
/// cannot be known.
struct Value {
  enum class Kind : std::uint8_t { null, boolean, number, text, list, map };

  Kind kind = Kind::null;
  /// A scalar as it is printed.
  PlacedText text;
  /// A list's items or a map's values.
  std::vector<Value> items;
  /// For a value of a map.
  std::string key;
  /// It is unknown because it is set outside the repository, if at all, so a default that is given for it applies.
  bool optional = false;

  static Value of(PlacedText text) { return {.kind = Kind::text, .text = std::move(text)}; }
  static Value of(std::string_view text);
  static Value flag(bool holds);
  static Value number(double number);
  static Value list(std::vector<Value> items = {}) { return {.kind = Kind::list, .items = std::move(items)}; }
  static Value map() { return {.kind = Kind::map}; }
  static Value unknown(std::string_view name, bool optional = false);

  explicit operator bool() const { return kind != Kind::null; }
  const std::string& str() const { return text.text; }
  bool is_map() const { return kind == Kind::map; }
  bool is_list() const { return kind == Kind::list; }
  bool has_unknown() const { return is_unknown(text.text); }
  /// Where a scalar starts, or else the first one that it holds.
  Location location() const;

  const Value* find(std::string_view name) const;
  /// Null if there is no such key, so that look-ups can be chained.
  const Value& operator[](std::string_view name) const;
  void set(std::string name, Value value);
  /// Sets each key of `other`.
  void merge(const Value& other);
  /// A list's items, nothing for null, and else the value alone.
  std::vector<Value> as_list() const;
};

PlacedText unplaced(std::string_view text);
PlacedText trimmed(const PlacedText& text);
/// The trimmed pieces between any of the separators, without empty ones.
std::vector<PlacedText> pieces_of(const PlacedText& text, std::string_view separators);
/// Appends, and throws a `limit` Error past `kLongestValue`.
void append_within_limit(PlacedText& text, const PlacedText& more);

std::optional<double> parse_number(std::string_view text);
/// Equal kinds, texts and children.
bool same_value(const Value& a, const Value& b);
/// Whether a text of the value holds `part`. The conditions and the names of jobs and steps are left out.
bool refers_to(const Value& value, std::string_view part);
/// About what a copy costs.
std::size_t weight_of(const Value& value);

/// A YAML or JSON document. Plain scalars get the kinds of YAML's core schema, and keep their spelling. Throws Error.
Value parse_document(const PlacedText& source);
/// On one line.
PlacedText to_json(const Value& value);

}  // namespace abibot::stated
