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

}  // namespace

std::string misplaced_field(const RustRecord& restated, const Record& record) {
  if (!record.bases.empty() || !record.vtables.empty()) return {};
  const std::vector<Field>& fields = record.fields;
  for (std::size_t i = 0; i < std::min(restated.fields.size(), fields.size()); ++i) {
    const std::string& name = restated.fields[i];
    const Field& there = fields[i];
    if (there.is_bit_field || there.in_union || name.starts_with('_') || is_reserved({.name = name})) return {};
    if (name == there.name || is_rust_keyword(there.name)) continue;
    const auto moved = std::ranges::find(fields, name, &Field::name);
    if (moved == fields.end() && !has(restated.fields, there.name)) return {};
    if (moved != fields.end() && i > 0 && follows_directly(fields[i - 1], *moved)) return {};
    return fmt::format("{} is declared with {} as field {}, but the SDK's has {} there", code(restated.name),
                       code(name), i + 1, code(there.name));
  }
  return {};
}

}  // namespace abibot
