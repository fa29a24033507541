#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/comparison.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

struct TableDifference {
  /// Slots that went or came, then those that moved.
  std::vector<std::string> causes;
  std::vector<std::string> moved;
  /// A call through an old slot number goes astray.
  bool displaced = false;
  /// The new library may call through slots that the program's tables lack.
  bool extended = false;
};

std::string slot_text(const Slot& slot) {
  if (slot.method.starts_with('~')) return fmt::format("the {} destructor", slot.method.substr(1));
  return code(slot.method + slot.signature);
}

void compare_table(const Vtable& old, const Vtable& next, TableDifference& difference) {
  const std::string where = old.base.empty() ? "" : " of the table for " + code(old.base);
  // A covariant override may have a second slot, so each slot is matched once.
  std::multimap<std::string, std::size_t> unmatched;
  for (std::size_t i = 0; i < next.slots.size(); ++i)
    unmatched.emplace(next.slots[i].method + next.slots[i].signature, i);
  std::vector<std::size_t> lost;
  for (std::size_t i = 0; i < old.slots.size(); ++i) {
    const std::string key = old.slots[i].method + old.slots[i].signature;
    const auto same = unmatched.lower_bound(key);
    if (same == unmatched.end() || same->first != key) {
      lost.push_back(i);
      continue;
    }
    if (same->second != i) {
      difference.moved.push_back(
          fmt::format("{} moves from slot {} to {}{}", slot_text(old.slots[i]), i, same->second, where));
      difference.displaced = true;
    }
    unmatched.erase(same);
  }
  std::set<std::size_t> fresh;
  for (const auto& [key, index] : unmatched) fresh.insert(index);
  for (const std::size_t i : lost) {
    const Slot& slot = old.slots[i];
    // Another name or signature in the same slot is a change of that function, not of the table.
    const bool in_place =
        fresh.contains(i) && (next.slots[i].method == slot.method || next.slots[i].signature == slot.signature ||
                              has_word(slot.method, "reserved unused"));
    if (in_place) {
      fresh.erase(i);
    } else {
      difference.causes.push_back(fmt::format("{} leaves slot {}{}", slot_text(slot), i, where));
      difference.displaced = true;
    }
  }
  for (const std::size_t i : fresh) {
    difference.causes.push_back(fmt::format("{} is added in slot {}{}", slot_text(next.slots[i]), i, where));
    difference.extended = true;
  }
}

TableDifference compare_tables(const Comparison& comparison, const Record& old, const Record& next) {
  TableDifference difference;
  for (std::size_t i = 0; i < old.vtables.size(); ++i) {
    const Vtable& table = old.vtables[i];
    const std::string& base = comparison.successor(table.base);
    const auto same = i < next.vtables.size() && next.vtables[i].base == base
                          ? next.vtables.begin() + static_cast<std::ptrdiff_t>(i)
                          : std::ranges::find(next.vtables, base, &Vtable::base);
    if (same != next.vtables.end()) compare_table(table, *same, difference);
  }
  return difference;
}

using VtableCauses = std::map<const Record*, Change*>;

/// The binary change that covers the record's vtable, if any. Bases come first, as their change may be the cause.
Change* compare_vtable(Comparison& comparison, const Record& old, VtableCauses& done) {
  if (const auto [known, first] = done.try_emplace(&old); !first) return known->second;
  const Record* next = comparison.new_record(old);
  if (next == nullptr || old.vtables.empty() || next->vtables.empty()) return nullptr;
  Change* cause = nullptr;
  for (const Base& base : old.bases) {
    const Record* parent = find_in(comparison.before.records, comparison.before.type(base.type).name);
    if (parent != nullptr && cause == nullptr) cause = compare_vtable(comparison, *parent, done);
  }
  const TableDifference difference = compare_tables(comparison, old, *next);
  // The program has tables of its own for what it derives, and for what it makes without the library's.
  const bool emits_table = old.constructible && (!old.is_final || !old.has_key_function);
  if (comparison.exposure.crossing(old.name) == nullptr ||
      !(difference.displaced || (difference.extended && emits_table))) {
    return nullptr;
  }
  if (old.new_virtuals != next->new_virtuals) cause = nullptr;
  if (cause != nullptr) {
    attribute(*cause, Impact::binary, old.name);
    cause->details.push_back(fmt::format("the vtable of {} changes with it", code(old.name)));
  } else {
    std::vector<std::string> lines = difference.causes;
    extend(lines, difference.moved);
    const std::string summary = difference.causes.empty() || difference.moved.empty()
                                    ? prose_list(lines, "and", 2)
                                    : fmt::format("{}, which moves {}", prose_list(difference.causes, "and", 1),
                                                  counted(difference.moved.size(), "slot"));
    cause = &comparison.add_for_type(ChangeKind::vtable_changed, Impact::binary, old, summary,
                                     counted(old.vtables.front().slots.size(), "slot"),
                                     counted(next->vtables.front().slots.size(), "slot"));
    if (cause->details.empty() && lines.size() > 1) cause->details = lines;
  }
  if (!old.mangled.empty()) add_symbols(*cause, old.name, {"_ZTV" + old.mangled}, {"_ZTV" + next->mangled});
  return done[&old] = cause;
}

}  // namespace

void compare_vtables(Comparison& comparison) {
  VtableCauses done;
  for (const auto& [name, record] : comparison.before.records) compare_vtable(comparison, record, done);
}

}  // namespace abibot
