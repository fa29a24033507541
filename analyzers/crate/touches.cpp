#include <algorithm>

#include "abibot/binding.hpp"

namespace abibot {
namespace {

bool names_any(const Change& change, const std::set<std::string>& used) {
  return used.contains(change.entity) ||
         std::ranges::any_of(change.names, [&](const std::string& name) { return used.contains(name); });
}

bool uses_symbol(const BindingUses& uses, const std::string& symbol) {
  return uses.symbols.contains(symbol) || uses.unlinked.contains(symbol);
}

/// Whether the binding calls a function, or reads a variable, through which the changed type crosses.
bool crosses(const Change& change, const BindingUses& uses) {
  return std::ranges::any_of(change.affected, [&](const Affected& item) { return uses_symbol(uses, item.symbol); });
}

}  // namespace

bool touches(const Change& change, const BindingUses& uses) {
  bool has_symbol = false;
  for (const SymbolChange& symbol : change.symbols) {
    if (symbol.old_symbol.empty()) continue;
    if (uses_symbol(uses, symbol.old_symbol)) return true;
    has_symbol = true;
  }
  switch (change.kind) {
    case ChangeKind::function_added:
    case ChangeKind::variable_added:
    case ChangeKind::type_added:
    case ChangeKind::enumerator_added:
    case ChangeKind::macro_added:
      return false;
    case ChangeKind::layout_changed:
    case ChangeKind::base_removed:
      return names_any(change, uses.layouts);
    case ChangeKind::passing_changed:
      return crosses(change, uses);
    case ChangeKind::vtable_changed:
      return names_any(change, uses.vtables);
    case ChangeKind::enum_size_changed:
    case ChangeKind::field_type_changed:
    case ChangeKind::alias_changed:
    case ChangeKind::constant_changed:
      return names_any(change, uses.entities) || names_any(change, uses.layouts);
    default:
      // Overloads share a name, so where there are symbols, they decide.
      return !has_symbol && names_any(change, uses.entities);
  }
}

}  // namespace abibot
