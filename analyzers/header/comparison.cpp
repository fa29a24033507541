#include "analyzers/header/comparison.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

std::vector<const HeaderFile*> damaged_files(const HeaderModel& model) {
  std::vector<const HeaderFile*> files;
  for (const auto& [path, file] : model.headers) {
    if (!file.error.empty() || !file.missing.empty()) files.push_back(&file);
  }
  return files;
}

std::string_view without_arguments(std::string_view name) {
  const std::string_view last = last_name(name);
  return last.starts_with("operator")
             ? name
             : name.substr(0, name.size() - last.size() + last.substr(0, last.find('<')).size());
}

/// Whether what went wrong in reading `model` may be why it lacks a declaration of `home`.
bool may_hide(const HeaderModel& model, const std::vector<const HeaderFile*>& damage, const HeaderModel& home,
              const Declared& declared) {
  for (std::string_view name = declared.name; !name.empty(); name = scope_of(name)) {
    if (model.spoiled.contains(std::string(name))) return true;
  }
  const HeaderFile* file = find_in(model.headers, declared.header);
  const HeaderFile* original = find_in(home.headers, declared.header);
  if (file != nullptr && original != nullptr) {
    const auto was_missing = [&](const std::string& name) { return has(original->missing, name); };
    if (file->is_lost || !std::ranges::all_of(file->missing, was_missing)) return true;
  }
  std::string word(last_name(without_arguments(declared.name)));
  if (word.starts_with('~')) word.erase(0, 1);
  if (word.starts_with("operator")) word = "operator";
  return std::ranges::any_of(damage, [&](const HeaderFile* damaged) {
    const auto is_home = [&](const std::string& name) { return base_name(name) == base_name(declared.header); };
    // A header that only mentions the name, and has no error, has been read to its end.
    const bool may_declare = damaged == file || !damaged->error.empty();
    return (may_declare && damaged->words.contains(word)) ||
           (file == nullptr && (damaged->is_lost || std::ranges::any_of(damaged->missing, is_home)));
  });
}

Change* cause_in(const ByName<Change*>& causes, std::string_view name) {
  Change* const* cause = find_in(causes, name);
  if (cause == nullptr) cause = find_in(causes, without_arguments(name));
  return cause != nullptr ? *cause : nullptr;
}

}  // namespace

Comparison::Comparison(const HeaderModel& old_model, const HeaderModel& new_model, const Exports& exports)
    : before(old_model),
      after(new_model),
      superseded(superseded_functions(old_model, new_model)),
      linking(old_model, new_model, exports),
      exposure(old_model, linking, superseded),
      old_damage(damaged_files(old_model)),
      new_damage(damaged_files(new_model)) {}

Change& Comparison::add(ChangeKind kind, Impact impact, const Declared& declared, const std::string& summary,
                        const std::string& old_text, const std::string& new_text) {
  Change*& change = by_key[{kind, declared.entity, old_text + "\n" + new_text}];
  if (change == nullptr) {
    change = &changes.emplace_back(Change{kind, impact, declared.entity, declared.header, old_text, new_text});
    change->summary = summary;
  } else if (impact > change->impact) {
    change->summary = summary;
  }
  attribute(*change, impact, declared.name);
  return *change;
}

Change& Comparison::add_for_type(ChangeKind kind, Impact impact, const Declared& declared, const std::string& summary,
                                 const std::string& old_text, const std::string& new_text) {
  Change& change = add(kind, impact, declared, summary);
  if (change.summary == summary) {
    change.before = old_text;
    change.after = new_text;
  }
  return change;
}

bool Comparison::is_gone(const Declared& declared) {
  if (!may_hide(after, new_damage, before, declared)) return true;
  hidden.insert(declared.entity);
  return false;
}

bool Comparison::is_new(const Declared& declared) const {
  const HeaderFile* file = find_in(after.headers, declared.header);
  const std::string_view scope = scope_of(declared.name);
  const bool in_new_type = contains(scope, "<")
                               ? !before.records.contains(scope) && !before.templates.contains(without_arguments(scope))
                               : after.records.contains(scope) && !before.records.contains(scope);
  return file != nullptr && file->is_public && declared.access != Access::closed && !in_new_type &&
         !may_hide(before, old_damage, after, declared);
}

const std::string& Comparison::successor(const std::string& name) const {
  const std::string* other = find_in(successors, name);
  return other != nullptr ? *other : name;
}

bool Comparison::reads_alike(std::string_view old_text, std::string_view new_text) const {
  if (old_text == new_text) return true;
  std::map<std::string_view, std::string_view> renamed;
  return std::ranges::equal(name_pieces(old_text), name_pieces(new_text),
                            [&](std::string_view was, std::string_view now) {
                              if (!before.template_parameters.contains(std::string(was))) return was == now;
                              return (was == now || after.template_parameters.contains(std::string(now))) &&
                                     renamed.try_emplace(was, now).first->second == now;
                            });
}

Change* Comparison::removed_scope(std::string_view name) const {
  for (name = scope_of(name); !name.empty(); name = scope_of(name)) {
    if (Change* cause = cause_in(removed, name)) return cause;
  }
  return nullptr;
}

Change* Comparison::alias_cause(const Type& old_type, const Type& new_type) const {
  if (old_type.spelled != new_type.spelled) return nullptr;
  for (const auto& alias : old_type.aliases) {
    if (Change* const* cause = find_in(changed_aliases, alias)) return *cause;
  }
  return nullptr;
}

Change* Comparison::mangling_cause(const SymbolChange& symbol, const std::vector<std::string>& types) const {
  for (const auto& [mangled, cause] : namespaces) {
    if (contains(symbol.old_symbol, mangled) != contains(symbol.new_symbol, mangled)) return cause;
  }
  for (const auto& type : types) {
    for (std::string_view name = type; !name.empty(); name = scope_of(name)) {
      if (Change* cause = cause_in(remangled, name)) return cause;
    }
  }
  return nullptr;
}

void attribute(Change& cause, Impact impact, const std::string& name) {
  cause.impact = std::max(cause.impact, impact);
  cause.names.push_back(name);
}

void add_symbols(Change& change, const std::string& name, const std::vector<std::string>& old_symbols,
                 const std::vector<std::string>& new_symbols) {
  for (std::size_t i = 0; i < std::max(old_symbols.size(), new_symbols.size()); ++i) {
    SymbolChange symbol{name, i < old_symbols.size() ? old_symbols[i] : "",
                        i < new_symbols.size() ? new_symbols[i] : ""};
    if (!symbol.old_symbol.empty() || !symbol.new_symbol.empty()) change.symbols.push_back(std::move(symbol));
  }
}

std::string arrow(std::string_view from, std::string_view to) {
  return fmt::format("{} → {}", code(from), code(to));
}

std::string arrow(const Type& from, const Type& to) {
  if (from.spelled != to.spelled) return arrow(from.spelled, to.spelled);
  return fmt::format("{} ({})", code(from.spelled), arrow(from.canonical, to.canonical));
}

}  // namespace abibot
