#include "analyzers/header/exposure.hpp"

#include <algorithm>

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

}  // namespace

Exposure::Exposure(const HeaderModel& model, const ByName<const Function*>& superseded)
    : model_(model), library_made_(library_made_structs(model)) {
  std::set<std::string_view> imported;
  for (const auto& function : model.functions) {
    if (function.imported) imported.insert(last_name(function.name));
    if (!is_public(function)) continue;
    for (const auto& word : function.mentions) mentions_[word].insert(function.owner);
  }
  for (const auto& [name, macro] : model.macros) {
    if (!is_public(macro)) continue;
    for (const auto& word : macro.mentions) mentions_[word].emplace();
  }
  for (const auto& function : model.functions) {
    if (superseded.contains(function.name)) continue;
    // An inline function may hand its arguments on to the library, cast to `void*` if need be.
    const bool forwards = function.owner.empty() && std::ranges::any_of(function.mentions, [&](const auto& word) {
                            return imported.contains(word);
                          });
    const bool linked = function.imported && function.visibility != Visibility::hidden;
    if (function.is_virtual ? is_public(function) : (linked || forwards) && is_used(function, function.owner)) {
      add_function(function);
    }
  }
  for (const auto& [name, variable] : model.variables) {
    if (variable.imported && is_used(variable, std::string(scope_of(name)))) {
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
  if (!function.owner.empty() && !function.is_static) {
    roots_[function.owner].push_back(root);
    reach(function.owner, {.is_made = true});
  }
  // A program that overrides a function makes its result.
  add_root(root, model_.type(function.result), function.is_virtual, true);
  for (const auto& parameter : function.parameters) add_root(root, model_.type(parameter.type), true, true);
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
