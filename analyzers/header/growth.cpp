// When a record may change its size without harm.

#include <algorithm>

#include "analyzers/header/comparison.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

/// Whether a holder has room for a grown record, in a reserved field, a union or its own growth: it holds the record
/// as a plain field, and nothing else of it moves.
bool makes_room(const Comparison& comparison, const std::string& holder, const std::string& grown) {
  const Record& old = comparison.before.records.at(holder);
  const Record* next = comparison.new_record(old);
  if (next == nullptr || !old.bases.empty()) return false;
  for (const Field& field : old.fields) {
    const Type& type = comparison.before.type(field.type);
    const bool mentions = std::ranges::count(type.uses, grown, &TypeUse::name) > 0;
    if (mentions && type.name != grown) return false;
    const auto now = std::ranges::find(next->fields, field.name, &Field::name);
    if (!is_reserved(field) && (now == next->fields.end() || now->offset != field.offset)) return false;
  }
  return old.size == next->size || !size_counts(comparison, old, *next);
}

}  // namespace

bool size_counts(const Comparison& comparison, const Record& old, const Record& next) {
  const Crossing* crossing = comparison.exposure.crossing(old.name);
  if (crossing == nullptr) return false;
  const bool grows = next.size > old.size && !crossing->is_passed;
  const auto* holders = grows ? comparison.exposure.only_holders(old.name) : nullptr;
  if (holders != nullptr && std::ranges::all_of(*holders, [&](const std::string& holder) {
        return makes_room(comparison, holder, old.name);
      })) {
    return false;
  }
  return crossing->is_embedded ||
         (crossing->is_made && old.constructible && !(grows && comparison.exposure.is_extensible(old)));
}

}  // namespace abibot
