// Variables, constants and macros. A constant may change from one of these forms, or an enumerator, to another.

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/header/comparison.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

/// The values of all that can stand in an expression by a plain name. That of a function is empty.
ByName<std::string> constants_of(const HeaderModel& model) {
  ByName<std::string> values;
  for (const auto& [name, enumeration] : model.enums) {
    if (enumeration.is_scoped) continue;
    for (const auto& item : enumeration.enumerators)
      values.emplace(enumerator_name(model, enumeration, item), item.value);
  }
  for (const auto& [name, variable] : model.variables) values.emplace(name, variable.value);
  for (const auto& [name, macro] : model.macros) values.emplace(name, macro.value);
  for (const auto& function : model.functions) values.emplace(function.name, "");
  return values;
}

bool is_decimal(std::string_view value) {
  return parse_unsigned(value.substr(value.starts_with('-') ? 1 : 0)).has_value();
}

/// What another value does to a program's source. A stamp and a count are meant to change.
Impact value_impact(std::string_view name, const std::string& was, const std::string& now) {
  const bool rises = parse_unsigned(was) && parse_unsigned(now) > parse_unsigned(was);
  return is_stamp(name, was, now) || (rises && is_counter(name)) ? Impact::compatible : Impact::source;
}

/// Whether `ACME_OPTION_MAX` stands for the last of the `ACME_OPTION_…` macros, or for the number after it.
bool closes_family(const HeaderModel& model, const Macro& macro) {
  const auto value = parse_unsigned(macro.value);
  if (!value || !macro.name.ends_with("_MAX")) return false;
  const std::string_view family = std::string_view(macro.name).substr(0, macro.name.size() - 3);
  int members = 0;
  for (auto other = model.macros.lower_bound(family); other != model.macros.end() && other->first.starts_with(family);
       ++other) {
    const auto number = parse_unsigned(other->second.value);
    if (number && &other->second != &macro && *value - *number <= 2) ++members;
  }
  return members >= 2;
}

void note_constant(Comparison& comparison, const Declared& old, const std::string& was, const std::string& now,
                   bool counts = false) {
  if (was == now) return;
  comparison.add(ChangeKind::constant_changed,
                 counts ? Impact::compatible : value_impact(last_name(old.name), was, now), old,
                 arrow(shorten(was, 60), shorten(now, 60)), was, now);
}

/// Says whether the name lives on in another form, and reports if it then has another value.
bool follow_constant(Comparison& comparison, const ByName<std::string>& constants, const Declared& old,
                     const std::string& value) {
  const std::string* now = find_in(constants, old.name);
  if (now != nullptr && is_decimal(value) && is_decimal(*now)) note_constant(comparison, old, value, *now);
  return now != nullptr || declares(comparison.after, old.name);
}

std::string variable_text(const HeaderModel& model, const Variable& variable) {
  return fmt::format("{} {}", model.type(variable.type).spelled, variable.entity);
}

void compare_variable(Comparison& comparison, const Variable& old, const Variable& next, bool linked) {
  const Type& old_type = comparison.before.type(old.type);
  const Type& new_type = comparison.after.type(next.type);
  const bool offered = comparison.exposure.is_offered(old);
  const auto add = [&](ChangeKind kind, Impact impact, const std::string& summary, Change* cause = nullptr) {
    if (cause == nullptr) {
      cause = &comparison.add(kind, impact, old, summary, variable_text(comparison.before, old),
                              variable_text(comparison.after, next));
    }
    attribute(*cause, impact, old.name);
    add_symbols(*cause, old.name, {old.symbol}, {next.symbol});
  };
  auto impact = type_impact(comparison, old.type, next.type, old_type.is_const ? Flow::out : Flow::both);
  // The library puts a constant in memory that cannot be written.
  if (new_type.is_const && !old_type.is_const) impact = Impact::binary;
  const bool renamed = old.symbol != next.symbol && comparison.before.language == comparison.after.language;
  if (linked && !next.imported && !comparison.linking.is_still_served({old.symbol})) {
    add(ChangeKind::variable_removed, Impact::binary, "now defined in the header");
  } else if (old.is_thread_local != next.is_thread_local) {
    add(ChangeKind::thread_local_changed, linked ? Impact::binary : Impact::source,
        next.is_thread_local ? "now thread-local" : "no longer thread-local");
  } else if (impact && (linked || (offered && old.value.empty()))) {
    add(ChangeKind::variable_type_changed,
        linked && renamed && next.imported ? Impact::binary
                                           : std::min(*impact, linked ? Impact::binary : Impact::source),
        arrow(old_type, new_type), comparison.alias_cause(old_type, new_type));
  } else if (linked && renamed && next.imported) {
    const bool relinked = old.symbol.starts_with("_Z") != next.symbol.starts_with("_Z");
    add(relinked ? ChangeKind::linkage_changed : ChangeKind::symbol_changed, Impact::binary,
        "symbol: " + arrow(old.symbol, next.symbol),
        comparison.mangling_cause({old.name, old.symbol, next.symbol},
                                  {std::string(scope_of(old.name)), old_type.name}));
  } else if (linked && next.visibility == Visibility::hidden) {
    add(ChangeKind::visibility_changed, Impact::binary, "now hidden");
  } else if (linked && comparison.linking.is_dropped(next, {old.symbol})) {
    add(ChangeKind::variable_removed, Impact::binary, "still declared, but the library no longer exports it");
  } else if (offered && next.access > old.access) {
    add(ChangeKind::access_narrowed, Impact::source, "its access is narrower");
  } else if (offered && !old.value.empty() && !next.value.empty()) {
    note_constant(comparison, old, old.value, next.value, old.is_counter && next.is_counter);
  }
}

}  // namespace

void compare_variables(Comparison& comparison) {
  const auto& [before, after] = std::tie(comparison.before, comparison.after);
  const auto old_constants = constants_of(before);
  const auto constants = constants_of(after);
  ByName<const Variable*> by_symbol;
  for (const auto& [name, variable] : after.variables) {
    if (!variable.symbol.empty()) by_symbol.emplace(variable.symbol, &variable);
    if (old_constants.contains(name) || !comparison.is_new(variable)) continue;
    add_symbols(comparison.add(ChangeKind::variable_added, Impact::compatible, variable, "added", "",
                               variable_text(after, variable)),
                name, {}, {variable.symbol});
  }
  for (const auto& [name, old] : before.variables) {
    const std::string scope(scope_of(name));
    const bool linked = comparison.linking.has_symbol(old) && comparison.exposure.is_used(old, scope);
    if (!linked && !comparison.exposure.is_offered(old)) continue;
    const bool lost = linked && !comparison.linking.is_still_served({old.symbol});
    const Impact impact = lost ? Impact::binary : Impact::source;
    const auto* same = find_in(by_symbol, old.symbol);
    Change* cause = comparison.removed_scope(name);
    if (const Variable* next = same != nullptr ? *same : find_in(after.variables, name)) {
      compare_variable(comparison, old, *next, linked);
    } else if (cause != nullptr) {
      attribute(*cause, impact, name);
      add_symbols(*cause, name, {old.symbol}, {});
    } else if (const bool unnamed_instance =
                   name != old.entity && before.records.contains(scope) && !after.records.contains(scope);
               !unnamed_instance && (lost || !follow_constant(comparison, constants, old, old.value)) &&
               comparison.is_gone(old)) {
      add_symbols(comparison.add(ChangeKind::variable_removed, impact, old, "removed", variable_text(before, old)),
                  name, {old.symbol}, {});
    }
  }
}

void compare_macros(Comparison& comparison) {
  const auto& [before, after] = std::tie(comparison.before, comparison.after);
  const auto old_constants = constants_of(before);
  const auto constants = constants_of(after);
  const auto is_guard = [](const Macro& macro) {
    return (macro.text.empty() || macro.text == "1") && has_word(macro.name, "h hh hpp hxx included guard");
  };
  for (const auto& [name, old] : before.macros) {
    if (!comparison.exposure.is_offered(old) || is_guard(old)) continue;
    const Macro* next = find_in(after.macros, name);
    if (next == nullptr) {
      if (!follow_constant(comparison, constants, old, old.value) && comparison.is_gone(old)) {
        comparison.add(ChangeKind::macro_removed, Impact::source, old, "removed", old.text);
      }
    } else if (old.parameters != next->parameters) {
      comparison.add(ChangeKind::macro_changed, Impact::source, old, "it takes other arguments", old.text, next->text);
    } else if (old.value != next->value && old.text != next->text) {
      const bool constant =
          old.is_constant && next->is_constant && !(closes_family(before, old) && closes_family(after, *next));
      comparison.add(ChangeKind::macro_changed,
                     constant ? value_impact(name, old.value, next->value) : Impact::compatible, old,
                     old.text.empty() || next->text.empty() ? "its expansion changed"
                                                            : arrow(shorten(old.text, 60), shorten(next->text, 60)),
                     old.text, next->text);
    }
  }
  for (const auto& [name, macro] : after.macros) {
    if (!old_constants.contains(name) && !is_guard(macro) && comparison.is_new(macro)) {
      comparison.add(ChangeKind::macro_added, Impact::compatible, macro, "added", "", macro.text);
    }
  }
}

}  // namespace abibot
