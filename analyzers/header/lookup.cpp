#include "analyzers/header/lookup.hpp"

#include <algorithm>
#include <cctype>

namespace abibot {

std::string_view scope_of(std::string_view name) {
  std::size_t end = 0;
  int depth = 0;
  for (std::size_t i = 0; i + 1 < name.size(); ++i) {
    const std::string_view rest = name.substr(i);
    if (depth == 0 && i == (end == 0 ? 0 : end + 2) && rest.starts_with("operator ")) break;
    depth += rest[0] == '<' || rest[0] == '(' ? 1 : rest[0] == '>' || rest[0] == ')' ? -1 : 0;
    if (depth == 0 && rest.starts_with("::")) end = i;
  }
  return name.substr(0, end);
}

std::string_view last_name(std::string_view name) {
  const std::size_t scope = scope_of(name).size();
  return name.substr(scope == 0 ? 0 : scope + 2);
}

std::string bare_name(std::string_view name) {
  const std::string_view scope = scope_of(name);
  const std::string_view last = last_name(name);
  const std::string own(last.starts_with("operator") ? last : last.substr(0, last.find('<')));
  return scope.empty() ? own : bare_name(scope) + "::" + own;
}

std::vector<std::string_view> name_pieces(std::string_view text) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::vector<std::string_view> pieces;
  for (; !text.empty(); text.remove_prefix(pieces.back().size()))
    pieces.push_back(text.substr(0, std::max<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin(), 1)));
  return pieces;
}

bool declares(const HeaderModel& model, std::string_view name) {
  return model.records.contains(name) || model.enums.contains(name) || model.aliases.contains(name) ||
         model.templates.contains(name) || model.variables.contains(name) || model.macros.contains(name) ||
         model.other_names.contains(std::string(name));
}

std::string first_symbol(const Function& function) {
  return function.symbols.empty() ? "" : function.symbols.front();
}

std::string function_key(const HeaderModel& model, const Function& function) {
  if (!function.symbols.empty()) return function.symbols.front();
  std::string key = function.name + function.qualifiers + model.type(function.result).canonical;
  for (const auto& parameter : function.parameters) key += "," + model.type(parameter.type).canonical;
  return key;
}

std::string enumerator_name(const HeaderModel& model, const Enum& enumeration, const Enumerator& enumerator) {
  if (enumeration.is_scoped) return enumeration.name + "::" + enumerator.name;
  const std::string scope(model.language == "c" ? "" : scope_of(enumeration.name));
  return scope.empty() ? enumerator.name : scope + "::" + enumerator.name;
}

const Type* pointee(const HeaderModel& model, const Type& type) {
  const bool points = type.kind == Type::Kind::pointer || type.kind == Type::Kind::reference;
  return points && !type.parts.empty() ? &model.type(type.parts.front()) : nullptr;
}

}  // namespace abibot
