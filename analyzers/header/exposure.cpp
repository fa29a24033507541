#include "analyzers/header/exposure.hpp"

#include <algorithm>
#include <optional>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

bool holds_callbacks(const HeaderModel& model, const std::string& type) {
  const Record* record = find_in(model.records, type);
  return record != nullptr && std::ranges::any_of(record->fields, [&](const Field& field) {
           const Type* target = pointee(model, model.type(field.type));
           return target != nullptr && target->kind == Type::Kind::function;
         });
}

bool is_untyped(const HeaderModel& model, TypeId id) {
  const Type* type = &model.type(id);
  if (pointee(model, *type) == nullptr) return false;
  while (const Type* target = pointee(model, *type)) type = target;
  return type->kind == Type::Kind::none;
}

/// Whether it takes values whose types its signature does not show.
bool takes_anything(const HeaderModel& model, const Function& function) {
  return function.convention.ends_with("...") ||
         std::ranges::any_of(function.parameters, [&](const Parameter& one) { return is_untyped(model, one.type); });
}

/// The library may throw, or be handed, an object of a class that derives from one of the system's.
bool has_system_base(const HeaderModel& model, const std::string& name) {
  const Record* record = find_in(model.records, name);
  return record != nullptr && std::ranges::any_of(record->bases, [&](const Base& base) {
           return !base.is_empty && model.type(base.type).name.starts_with("std::");
         });
}

}  // namespace

Exposure::Exposure(const HeaderModel& model, const Linking& linking, const ByName<const Function*>& superseded)
    : model_(model), library_made_(library_made_structs(model)) {
  for (const auto& function : model.functions) {
    if (!is_public(function)) continue;
    for (const auto& word : function.mentions) mentions_[word].insert(function.owner);
  }
  for (const auto& [name, macro] : model.macros) {
    if (!is_public(macro)) continue;
    for (const auto& word : macro.mentions) mentions_[word].emplace();
  }
  std::vector<const Function*> linked;
  std::vector<const Function*> inlined;
  for (const auto& function : model.functions) {
    if (superseded.contains(function.name) || linking.is_served_as_older(function.symbols)) continue;
    if (function.is_virtual) {
      if (!is_public(function)) continue;
      if (function.imported || function.is_pure || has_system_base(model, function.owner)) {
        add_function(function);
      } else {
        inline_virtuals_[function.owner].push_back(&function);
      }
    } else if (linking.has_symbol(function)) {
      linked.push_back(&function);
      if (is_used(function, function.owner)) add_function(function);
    } else if (function.owner.empty()) {
      inlined.push_back(&function);
    }
  }
  add_inline_functions(linked, inlined);
  for (const auto& [name, variable] : model.variables) {
    if (linking.has_symbol(variable) && is_used(variable, std::string(scope_of(name)))) {
      add_root({name, variable.symbol}, model.type(variable.type), true, false);
    }
  }
  while (!pending_.empty()) {
    const Record* record = find_in(model.records, pending_.back());
    pending_.pop_back();
    if (record != nullptr) follow(*record);
  }
}

bool Exposure::is_public(const Declared& declared) const {
  const HeaderFile* file = find_in(model_.headers, declared.header);
  return file != nullptr && file->is_public;
}

bool Exposure::is_mentioned(std::string_view identifier, const std::string& owner) const {
  const auto* owners = find_in(mentions_, identifier);
  if (owners == nullptr) return false;
  if (owner.empty() || owners->contains(owner) || owners->contains("")) return true;
  const auto nested = owners->lower_bound(owner + "::");
  return nested != owners->end() && nested->starts_with(owner + "::");
}

bool Exposure::is_offered(const Declared& declared) const {
  return declared.access != Access::closed && is_public(declared);
}

bool Exposure::is_used(const Declared& declared, const std::string& owner) const {
  return is_offered(declared) || is_mentioned(last_name(declared.name), declared.access == Access::closed ? owner : "");
}

bool Exposure::is_touched(const Record& record, const Field& field) const {
  if (is_nameable(field) || is_mentioned(field.name, record.name)) return true;
  const Type* type = &model_.type(field.type);
  while (type->kind == Type::Kind::array) type = &model_.type(type->parts.front());
  return record.constructible &&
         (record.has_inline_constructor || (record.has_inline_copy && type->kind == Type::Kind::record));
}

const Crossing* Exposure::crossing(const std::string& type) const {
  return find_in(crossings_, type);
}

void Exposure::add_function(const Function& function) {
  const Affected root{function.name, first_symbol(function)};
  // A `version` beside a struct is too often about something else.
  if (std::ranges::none_of(function.parameters, [](const Parameter& one) { return one.name == "version"; }))
    described_.merge(described_structs(model_, function));
  if (!function.owner.empty() && !function.is_static) {
    roots_[function.owner].push_back(root);
    reach(function.owner, {.is_made = true});
  }
  // A program that overrides a function makes its result.
  add_root(root, model_.type(function.result), function.is_virtual, true);
  for (const auto& parameter : function.parameters) add_root(root, model_.type(parameter.type), true, true);
}

/// A type that inline code passes on as it is shows in the signature of the library's function. What is left are those
/// that it casts, or passes as `void*` or among `...`.
void Exposure::add_inline_functions(const std::vector<const Function*>& linked,
                                    const std::vector<const Function*>& inlined) {
  // By the name of what leads to the library, whether it takes anything.
  std::map<std::string_view, bool> callees;
  for (const Function* function : linked) callees[last_name(function->name)] |= takes_anything(model_, *function);
  // A helper is declared before its callers, so one pass in that order finds the chains.
  for (const Function* function : inlined) {
    std::optional<bool> untyped;
    for (const std::string& word : function->mentions) {
      if (const auto callee = callees.find(word); callee != callees.end())
        untyped = untyped.value_or(false) || callee->second;
    }
    if (!untyped) continue;
    if (is_used(*function, "")) add_forwarded(*function, *untyped);
    if (takes_anything(model_, *function)) callees[last_name(function->name)] = true;
  }
}

void Exposure::add_forwarded(const Function& function, bool untyped) {
  const Affected root{function.name, first_symbol(function)};
  const Type& result = model_.type(function.result);
  if (untyped || result.kind == Type::Kind::pointer) add_root(root, result, false, false);
  for (const Parameter& parameter : function.parameters) {
    const Type& type = model_.type(parameter.type);
    if (parameter.use == Parameter::Use::cast || (untyped && parameter.use == Parameter::Use::whole)) {
      add_root(root, type, true, false);
      continue;
    }
    const Type* target = pointee(model_, type);
    const Record* record = untyped ? find_in(model_.records, (target != nullptr ? *target : type).name) : nullptr;
    if (record == nullptr) continue;
    for (const Field& field : record->fields) {
      if (has(function.mentions, field.name)) add_root(root, model_.type(field.type), true, false);
    }
  }
}

void Exposure::add_root(const Affected& root, const Type& type, bool from_program, bool in_call) {
  for (const auto& use : type.uses) {
    auto& roots = roots_[use.name];
    if (roots.empty() || roots.back() != root) roots.push_back(root);
    const bool in_place = use.holding != Holding::pointer;
    reach(use.name, {.is_made = in_place || (from_program && !library_made_.contains(use.name)),
                     .is_embedded = in_place,
                     .is_passed = use.holding == Holding::callback || (in_call && use.holding == Holding::value)});
  }
}

void Exposure::reach(const std::string& type, Crossing how) {
  const auto [entry, first] = crossings_.try_emplace(type);
  Crossing& known = entry->second;
  if (first || (how.is_made && !known.is_made)) pending_.push_back(type);
  known = {known.is_made || how.is_made, known.is_embedded || how.is_embedded, known.is_passed || how.is_passed};
}

void Exposure::follow(const Record& record) {
  if (const auto functions = inline_virtuals_.extract(record.name)) {
    for (const Function* function : functions.mapped()) add_function(*function);
  }
  const bool is_made = crossings_[record.name].is_made;
  // Into a struct that it got from the library, a program may still put a table of its own callbacks.
  const auto points_to_made = [&](const std::string& type) {
    if (library_made_.contains(type)) return false;
    return is_made || (library_made_.contains(record.name) && holds_callbacks(model_, type));
  };
  const auto follow_type = [&](const Type& type, bool through_pointers, bool is_base) {
    for (const auto& use : type.uses) {
      const bool in_place = use.holding != Holding::pointer;
      if (!in_place && !through_pointers) continue;
      holders_[use.name].insert(record.name);
      reach(use.name, {in_place || points_to_made(use.name), in_place && !is_base, use.holding == Holding::callback});
    }
  };
  for (const auto& base : record.bases) follow_type(model_.type(base.type), true, true);
  for (const auto& field : record.fields) {
    if (!is_touched(record, field)) continue;
    follow_type(model_.type(field.type), is_nameable(field) || is_mentioned(field.name, record.name), false);
  }
}

bool Exposure::is_extensible(const Record& record) const {
  return states_its_extent(record) || described_.contains(record.name);
}

const std::set<std::string>* Exposure::only_holders(const std::string& type) const {
  return roots_.contains(type) ? nullptr : find_in(holders_, type);
}

std::vector<Affected> Exposure::affected(const std::string& type) const {
  std::vector<Affected> found;
  std::set<std::string_view> seen_types = {type};
  std::set<std::pair<std::string_view, std::string_view>> seen_roots;
  std::vector<std::string_view> queue = {type};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    if (const auto* roots = find_in(roots_, queue[i])) {
      for (const auto& root : *roots) {
        if (seen_roots.emplace(root.name, root.symbol).second) found.push_back(root);
      }
    }
    if (const auto* holders = find_in(holders_, queue[i])) {
      for (const auto& holder : *holders) {
        if (seen_types.insert(holder).second) queue.emplace_back(holder);
      }
    }
  }
  return found;
}

}  // namespace abibot
