#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/header_model.hpp"

namespace abibot {

/// The two parts of a qualified name: `a::b<c::d>::e` has the scope `a::b<c::d>` and the last name `e`.
std::string_view scope_of(std::string_view name);
std::string_view last_name(std::string_view name);

/// A name without any template arguments: `a::b::e` for the one above.
std::string bare_name(std::string_view name);

/// The identifiers and numbers of a name or expression, and each byte between them.
std::vector<std::string_view> name_pieces(std::string_view text);

/// The entry, or null.
template <class T>
const T* find_in(const ByName<T>& entries, std::string_view name) {
  const auto entry = entries.find(name);
  return entry != entries.end() ? &entry->second : nullptr;
}

/// Whether a model has anything of this name, functions aside.
bool declares(const HeaderModel& model, std::string_view name);

/// The usual one of its symbols; empty for a template.
std::string first_symbol(const Function& function);

/// What tells a function from all others of one model.
std::string function_key(const HeaderModel& model, const Function& function);

/// The qualified name by which code names an enumerator.
std::string enumerator_name(const HeaderModel& model, const Enum& enumeration, const Enumerator& enumerator);

/// Whether a program's own code may name the field.
inline bool is_nameable(const Field& field) {
  return field.access != Access::closed && !field.is_internal;
}

/// What a pointer or reference refers to; null for any other type.
const Type* pointee(const HeaderModel& model, const Type& type);

}  // namespace abibot
