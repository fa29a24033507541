#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/comparison.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

struct EnumDifference {
  std::vector<std::string> lines;
  std::vector<std::string> names;
  Impact impact = Impact::compatible;

  void note(Impact at_least, std::string name, std::string line) {
    impact = std::max(impact, at_least);
    names.push_back(std::move(name));
    lines.push_back(std::move(line));
  }
};

void report_enumerators(Comparison& comparison, const Enum& old, ChangeKind kind, const EnumDifference& difference) {
  if (difference.lines.empty()) return;
  Change& change =
      comparison.add_for_type(kind, difference.impact, old, prose_list(difference.lines, "and", 3), "", "");
  if (difference.lines.size() > 3) extend(change.details, difference.lines);
  extend(change.names, difference.names);
  if (difference.impact == Impact::binary) extend(change.affected, comparison.exposure.affected(old.name));
}

void compare_enumerators(Comparison& comparison, const Enum& old, const Enum& next) {
  const bool offered = comparison.exposure.is_offered(old);
  // A value that crosses as a plain integer is a constant like any other.
  const Impact at_stake = comparison.exposure.crossing(old.name) != nullptr ? Impact::binary
                          : offered                                         ? Impact::source
                                                                            : Impact::compatible;
  const auto full_name = [&](const Enumerator& enumerator) {
    return enumerator_name(comparison.before, old, enumerator);
  };
  ByName<const Enumerator*> unmatched;
  ByName<std::string> names_by_value;
  for (const auto& enumerator : next.enumerators) {
    unmatched.emplace(enumerator.name, &enumerator);
    if (!is_sentinel(next, enumerator)) names_by_value.emplace(enumerator.value, enumerator.name);
  }
  EnumDifference moved;
  EnumDifference removed;
  for (const auto& enumerator : old.enumerators) {
    const bool counts = is_sentinel(old, enumerator);
    const std::string name = full_name(enumerator);
    if (const auto same = unmatched.extract(enumerator.name)) {
      const Enumerator& now = *same.mapped();
      if (now.value == enumerator.value) continue;
      const bool recounted = counts && is_sentinel(next, now) && next.enumerators.size() != old.enumerators.size();
      moved.note(recounted || is_reserved(enumerator) ? Impact::compatible : at_stake, name,
                 fmt::format("{}: {} → {}", code(enumerator.name), enumerator.value, now.value));
    } else if (!declares(comparison.after, name)) {
      const std::string* heir = find_in(names_by_value, enumerator.value);
      const bool reserved = is_reserved(enumerator);
      const Impact least =
          offered && !reserved && !is_internal_name(enumerator.name) ? Impact::source : Impact::compatible;
      removed.note(heir != nullptr || counts || reserved ? least : std::max(least, at_stake), name,
                   heir != nullptr
                       ? fmt::format("{} is removed and its value is now {}", code(enumerator.name), code(*heir))
                       : code(enumerator.name) + " is removed");
    }
  }
  EnumDifference added;
  for (const auto& enumerator : next.enumerators) {
    if (unmatched.contains(enumerator.name))
      added.note(Impact::compatible, full_name(enumerator), code(enumerator.name) + " is added");
  }
  if (offered || moved.impact == Impact::binary)
    report_enumerators(comparison, old, ChangeKind::enumerator_value_changed, moved);
  if (offered || removed.impact == Impact::binary)
    report_enumerators(comparison, old, ChangeKind::enumerator_removed, removed);
  if (offered && moved.impact == Impact::compatible)
    report_enumerators(comparison, old, ChangeKind::enumerator_added, added);
}

}  // namespace

void compare_enums(Comparison& comparison) {
  for (const auto& [name, old] : comparison.before.enums) {
    const Enum* next = find_in(comparison.after.enums, comparison.successor(name));
    if (next == nullptr) continue;
    const bool crosses = comparison.exposure.crossing(name) != nullptr;
    const bool offered = comparison.exposure.is_offered(old);
    if (old.size != next->size && (crosses || offered)) {
      Change& change = comparison.add_for_type(
          ChangeKind::enum_size_changed, crosses ? Impact::binary : Impact::compatible, old,
          fmt::format("{} → {} bytes ({})", old.size, next->size, arrow(old.underlying, next->underlying)),
          old.underlying, next->underlying);
      extend(change.affected, comparison.exposure.affected(name));
      if (crosses) comparison.relaid[name] = &change;
    }
    if (next->is_scoped && !old.is_scoped && offered) {
      comparison.add(ChangeKind::enum_made_scoped, Impact::source, old, "now an `enum class`");
    }
    compare_enumerators(comparison, old, *next);
  }
}

}  // namespace abibot
