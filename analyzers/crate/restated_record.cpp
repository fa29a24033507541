#include "analyzers/crate/restated_record.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

/// A C field of such a name has some other one in Rust.
bool is_rust_keyword(std::string_view name) {
  constexpr std::array<std::string_view, 12> kKeywords = {"type", "ref",  "in",   "fn",  "match", "mod",
                                                          "move", "self", "impl", "use", "loop",  "box"};
  return has(kKeywords, name);
}

/// Whether a field could only stand where it does, even if `previous` came right before it.
bool follows_directly(const Field& previous, const Field& field) {
  const std::uint64_t alignment = std::clamp<std::uint64_t>(field.width, 8, 64);
  return field.offset - (previous.offset + previous.width) < alignment;
}

/// A call through an entry that the library's table lacks jumps to whatever lies behind it. A table that starts with a
/// version or its size is the crate's own, and the library reads no more of it than it knows.
std::string surplus_entries(const RustRecord& restated, const Record& record, const TypeMatch& match) {
  if (record.fields.empty() || states_its_extent(record) || has_word(record.fields.front().name, "version size"))
    return {};
  std::vector<std::string> entries;
  for (std::size_t i = record.fields.size(); i < restated.fields.size(); ++i) {
    if (match.resolved(restated.types[i]).kind == RustType::Kind::function) entries.push_back(code(restated.fields[i]));
  }
  if (entries.empty()) return {};
  return fmt::format("{} is declared with {} entries, but the SDK's has {} and lacks {}", code(restated.name),
                     restated.fields.size(), record.fields.size(), prose_list(entries, "and", 3));
}

}  // namespace

std::string record_fault(const RustRecord& restated, const Record& record, const TypeMatch& match) {
  if (!record.bases.empty() || !record.vtables.empty()) return {};
  const std::vector<Field>& fields = record.fields;
  for (std::size_t i = 0; i < std::min(restated.fields.size(), fields.size()); ++i) {
    const std::string& name = restated.fields[i];
    const Field& there = fields[i];
    if (there.is_bit_field || there.in_union || name.starts_with('_') || is_reserved(Field{.name = name})) return {};
    if (name == there.name || is_rust_keyword(there.name)) {
      const std::string fault = match.value_fault(restated.types[i], there.type, "field " + code(name));
      if (fault.empty()) continue;
      return fmt::format("{} is declared with {}", code(restated.name), fault);
    }
    const auto moved = std::ranges::find(fields, name, &Field::name);
    // Under another name, only a function is sure to take one field's place.
    const bool renamed = moved == fields.end() && !has(restated.fields, there.name);
    if (renamed && match.resolved(restated.types[i]).kind == RustType::Kind::function) continue;
    if (renamed) return {};
    if (moved != fields.end() && i > 0 && follows_directly(fields[i - 1], *moved)) return {};
    return fmt::format("{} is declared with {} as field {}, but the SDK's has {} there", code(restated.name),
                       code(name), i + 1, code(there.name));
  }
  return surplus_entries(restated, record, match);
}

}  // namespace abibot
