// What became of the names of types: records, enums, aliases, templates and inline namespaces.

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/header/comparison.hpp"

namespace abibot {
namespace {

/// The name that an unnamed type is given after what is declared with it.
bool is_unnamed(std::string_view name) {
  return last_name(name).starts_with('(');
}

/// Pairs an old type with the new one that took its place in an alias, a field or a function with C linkage.
void pair_by_use(Comparison& comparison, TypeId old_id, TypeId new_id) {
  const Type& a = comparison.before.type(old_id);
  const Type& b = comparison.after.type(new_id);
  if (a.kind != b.kind) return;
  if (!a.parts.empty() && !b.parts.empty()) pair_by_use(comparison, a.parts.front(), b.parts.front());
  const auto is_type_of = [](const HeaderModel& model, const std::string& name) {
    return model.records.contains(name) || model.enums.contains(name) || model.other_names.contains(name);
  };
  if (!contains(a.name, "<") && is_type_of(comparison.before, a.name) && !is_type_of(comparison.after, a.name) &&
      is_type_of(comparison.after, b.name) && !is_type_of(comparison.before, b.name)) {
    comparison.successors.try_emplace(a.name, b.name);
  }
}

void find_successors(Comparison& comparison) {
  const auto& [before, after] = std::tie(comparison.before, comparison.after);
  ByName<std::string> by_mangling;
  for (const auto& [name, record] : after.records) by_mangling.emplace(record.mangled, name);
  for (const auto& [name, record] : before.records) {
    const std::string* same = record.mangled.empty() ? nullptr : find_in(by_mangling, record.mangled);
    if (same != nullptr && *same != name) comparison.successors.emplace(name, *same);
  }
  for (const auto& [name, alias] : after.aliases) {
    const Type& type = after.type(alias.type);
    const bool was_type =
        (type.kind == Type::Kind::record && before.records.contains(name) && !after.records.contains(name)) ||
        (type.kind == Type::Kind::enumeration && before.enums.contains(name) && !after.enums.contains(name));
    if (was_type) comparison.successors.try_emplace(name, type.name);
    if (const Alias* old = find_in(before.aliases, name)) pair_by_use(comparison, old->type, alias.type);
  }
  for (const auto& [name, record] : before.records) {
    const Record* next = comparison.new_record(record);
    for (std::size_t i = 0; next != nullptr && i < std::min(record.fields.size(), next->fields.size()); ++i) {
      const Field& field = record.fields[i];
      if (field.offset == next->fields[i].offset) pair_by_use(comparison, field.type, next->fields[i].type);
    }
  }
}

void compare_inline_namespaces(Comparison& comparison) {
  const auto only_in = [](const HeaderModel& model, const HeaderModel& other) {
    ByName<const Declared*> by_scope;
    for (const auto& [name, space] : model.inline_namespaces) {
      if (!other.inline_namespaces.contains(name)) by_scope.emplace(scope_of(name), &space);
    }
    return by_scope;
  };
  const auto gone = only_in(comparison.before, comparison.after);
  const auto come = only_in(comparison.after, comparison.before);
  auto all = gone;
  all.insert(come.begin(), come.end());
  for (const auto& [scope, space] : all) {
    const std::string old_name = gone.contains(scope) ? gone.at(scope)->name : "";
    const std::string new_name = come.contains(scope) ? come.at(scope)->name : "";
    if (!old_name.empty() && !comparison.is_gone(*space)) continue;
    const std::string summary = old_name.empty()   ? "a new inline namespace"
                                : new_name.empty() ? "no longer an inline namespace"
                                                   : arrow(old_name, new_name);
    Change& change =
        comparison.add(ChangeKind::inline_namespace_changed, Impact::compatible, *space, summary, old_name, new_name);
    for (const std::string_view name : {last_name(old_name), last_name(new_name)}) {
      if (!name.empty()) comparison.namespaces[fmt::format("{}{}", name.size(), name)] = &change;
    }
  }
}

void note_removed_type(Comparison& comparison, const Declared& type) {
  if (is_unnamed(type.name) || !comparison.exposure.is_used(type, "")) return;
  if (Change* cause = comparison.removed_scope(type.name)) return attribute(*cause, Impact::compatible, type.name);
  if (!comparison.is_gone(type)) return;
  const bool incomplete = comparison.after.other_names.contains(type.name);
  comparison.removed[type.name] = &comparison.add(
      ChangeKind::type_removed, comparison.exposure.is_offered(type) ? Impact::source : Impact::compatible, type,
      incomplete ? "its definition is no longer in the headers" : "removed", type.entity);
}

void compare_templates(Comparison& comparison) {
  const auto text = [](const Template& pattern) {
    std::vector<std::string> parameters;
    parameters.reserve(pattern.defaults.size());
    for (const auto& initial : pattern.defaults) {
      parameters.push_back(initial.empty() ? "_" : initial == "..." ? "_..." : "_ = " + initial);
    }
    return fmt::format("{}<{}>", pattern.entity, join(parameters, ", "));
  };
  for (const auto& [name, old] : comparison.before.templates) {
    const Template* next = find_in(comparison.after.templates, name);
    if (next == nullptr && !declares(comparison.after, name)) note_removed_type(comparison, old);
    const auto alike = [&](const std::string& was, const std::string& now) { return comparison.reads_alike(was, now); };
    if (next == nullptr || std::ranges::equal(old.defaults, next->defaults, alike)) continue;
    bool accepts_old_uses = next->defaults.size() >= old.defaults.size();
    for (std::size_t i = 0; accepts_old_uses && i < next->defaults.size(); ++i) {
      accepts_old_uses = i < old.defaults.size() ? old.defaults[i].empty() || alike(old.defaults[i], next->defaults[i])
                                                 : !next->defaults[i].empty();
    }
    const Impact impact =
        accepts_old_uses || !comparison.exposure.is_offered(old) ? Impact::compatible : Impact::source;
    comparison.remangled[name] = &comparison.add(ChangeKind::template_parameters_changed, impact, old,
                                                 arrow(text(old), text(*next)), text(old), text(*next));
  }
}

/// For records and enums.
template <class T>
void compare_presence(Comparison& comparison, const ByName<T>& old_types, const ByName<T>& new_types) {
  std::set<std::string> taken;
  for (const auto& [name, old] : old_types) {
    const std::string& successor = comparison.successor(name);
    const T* next = find_in(new_types, successor);
    taken.insert(successor);
    if (next == nullptr) {
      // An instantiation that the headers no longer name can still be made.
      if (old.entity == name && !comparison.after.aliases.contains(name)) note_removed_type(comparison, old);
    } else if (successor != name && !is_unnamed(name) && !is_unnamed(successor)) {
      const bool breaks =
          comparison.exposure.is_offered(old) && !declares(comparison.after, name) && old.entity == name;
      comparison.remangled[name] = &comparison.add(breaks ? ChangeKind::type_removed : ChangeKind::alias_changed,
                                                   breaks ? Impact::source : Impact::compatible, old,
                                                   "renamed to " + code(successor), name, successor);
    } else if (next->access > old.access && comparison.exposure.is_offered(old)) {
      comparison.add(ChangeKind::access_narrowed, Impact::source, old, "its access is narrower");
    }
  }
  for (const auto& [name, type] : new_types) {
    if (!taken.contains(name) && type.entity == name && !is_unnamed(name) && comparison.is_new(type)) {
      comparison.add(ChangeKind::type_added, Impact::compatible, type, "added", "", name);
    }
  }
}

void compare_class_marks(Comparison& comparison) {
  for (const auto& [name, old] : comparison.before.records) {
    const Record* next = comparison.new_record(old);
    if (next == nullptr) continue;
    if (old.abi_tags != next->abi_tags) {
      const auto text = [](const std::string& tags) { return tags.empty() ? "none" : code(tags); };
      comparison.remangled[name] = &comparison.add(
          ChangeKind::abi_tag_changed, Impact::compatible, old,
          fmt::format("ABI tag: {} → {}", text(old.abi_tags), text(next->abi_tags)), old.abi_tags, next->abi_tags);
    }
    if (next->is_final && !old.is_final && old.constructible && comparison.exposure.is_offered(old)) {
      comparison.add(ChangeKind::made_final, Impact::source, old, "now `final`");
    }
  }
}

/// An alias is compared after those that it is spelled with, as their change may be the cause of its own.
void compare_alias(Comparison& comparison, const Alias& old, std::set<std::string>& done) {
  if (!done.insert(old.name).second) return;
  const Type& old_type = comparison.before.type(old.type);
  for (const auto& name : old_type.aliases) {
    if (const Alias* inner = find_in(comparison.before.aliases, name)) compare_alias(comparison, *inner, done);
  }
  const bool offered = comparison.exposure.is_offered(old);
  const Alias* next = find_in(comparison.after.aliases, old.name);
  if (next == nullptr) {
    if (offered && !declares(comparison.after, old.name) && !comparison.removed.contains(old.name) &&
        comparison.removed_scope(old.name) == nullptr && comparison.is_gone(old)) {
      comparison.add(ChangeKind::alias_removed, Impact::source, old, "removed", old_type.spelled);
    }
    return;
  }
  if (offered && next->access > old.access) {
    comparison.add(ChangeKind::access_narrowed, Impact::source, old, "its access is narrower");
  }
  const auto impact = type_impact(comparison, old.type, next->type, Flow::both);
  if (!impact) return;
  const Type& new_type = comparison.after.type(next->type);
  Change* cause = comparison.alias_cause(old_type, new_type);
  if (cause == nullptr) {
    cause = &comparison.add(ChangeKind::alias_changed, Impact::compatible, old, arrow(old_type, new_type),
                            old_type.canonical, new_type.canonical);
  }
  attribute(*cause, offered ? std::min(*impact, Impact::source) : Impact::compatible, old.name);
  comparison.changed_aliases[old.name] = cause;
}

}  // namespace

void compare_names(Comparison& comparison) {
  const auto& [before, after] = std::tie(comparison.before, comparison.after);
  find_successors(comparison);
  compare_inline_namespaces(comparison);
  compare_templates(comparison);
  compare_presence(comparison, before.records, after.records);
  compare_presence(comparison, before.enums, after.enums);
  compare_class_marks(comparison);
  std::set<std::string> done;
  for (const auto& [name, alias] : before.aliases) compare_alias(comparison, alias, done);

  const auto note_added = [&](const Declared& type) {
    const bool has_own_line = after.records.contains(type.name) || after.enums.contains(type.name);
    if (!has_own_line && !declares(before, type.name) && comparison.is_new(type)) {
      comparison.add(ChangeKind::type_added, Impact::compatible, type, "added", "", type.entity);
    }
  };
  for (const auto& [name, alias] : after.aliases) note_added(alias);
  for (const auto& [name, pattern] : after.templates) note_added(pattern);
}

}  // namespace abibot
