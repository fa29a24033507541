#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "abibot/header_changes.hpp"
#include "analyzers/header/exposure.hpp"

namespace abibot {

/// Which way a value goes, as the program sees it.
enum class Flow { in, out, both };

/// What the steps of `compare` share. Each step adds its changes, or adds to the change that is their cause.
struct Comparison {
  Comparison(const HeaderModel& old_model, const HeaderModel& new_model, const Exports& exports);

  /// Adds a change. Instantiations of one template that change alike share one, which has the worst impact.
  Change& add(ChangeKind kind, Impact impact, const Declared& declared, const std::string& summary,
              const std::string& old_text = {}, const std::string& new_text = {});
  /// The same, where instantiations share the change whatever their texts.
  Change& add_for_type(ChangeKind kind, Impact impact, const Declared& declared, const std::string& summary,
                       const std::string& old_text, const std::string& new_text);
  /// Whether an old declaration that the new model lacks is surely gone. If a parse error may hide it, it is noted.
  bool is_gone(const Declared& declared);
  /// Whether a new declaration that the old model lacks is surely new, and is worth a line of its own.
  bool is_new(const Declared& declared) const;
  /// The new name of an old record or enum.
  const std::string& successor(const std::string& name) const;
  /// Null if the new headers lack it.
  const Record* new_record(const Record& old) const { return find_in(after.records, successor(old.name)); }
  /// Whether an old and a new text are the same, or differ only in what a template's parameters are called.
  bool reads_alike(std::string_view old_text, std::string_view new_text) const;
  /// The change of the innermost class or template around a name that was removed as a whole; null if none was.
  Change* removed_scope(std::string_view name) const;
  /// The change of an alias that explains why two types differ; null if none does.
  Change* alias_cause(const Type& old_type, const Type& new_type) const;
  /// The change that gave a declaration of unchanged types another symbol; null if none did.
  Change* mangling_cause(const SymbolChange& symbol, const std::vector<std::string>& types) const;

  const HeaderModel& before;
  const HeaderModel& after;
  /// As `superseded_functions` gives them.
  const ByName<const Function*> superseded;
  const Linking linking;
  const Exposure exposure;
  /// The headers on each side that have an error or a missing include.
  std::vector<const HeaderFile*> old_damage;
  std::vector<const HeaderFile*> new_damage;

  std::deque<Change> changes;
  std::map<std::tuple<ChangeKind, std::string, std::string>, Change*> by_key;
  std::set<std::string> hidden;
  /// Only those whose name differs.
  ByName<std::string> successors;
  /// Causes, by the old name of what was removed, of an alias, of a type or template that is now mangled otherwise,
  /// and of a type whose layout changed; and by the mangled name of an inline namespace.
  ByName<Change*> removed;
  ByName<Change*> changed_aliases;
  ByName<Change*> remangled;
  ByName<Change*> relaid;
  ByName<Change*> namespaces;
};

/// Makes `name` a consequence of the change, which then has at least that impact.
void attribute(Change& cause, Impact impact, const std::string& name);
/// Adds each form of a symbol.
void add_symbols(Change& change, const std::string& name, const std::vector<std::string>& old_symbols,
                 const std::vector<std::string>& new_symbols);
/// "`a` → `b`".
std::string arrow(std::string_view from, std::string_view to);
/// The same for types as they are spelled, with what they stand for where the spelling does not tell.
std::string arrow(const Type& from, const Type& to);
/// The sentence for `Change::effect`.
std::string_view effect_of(ChangeKind kind, Impact impact);

/// What it does to a program that a value has another type; nothing if the type is the same. A change within a record
/// or enum is that type's own, and does not count here.
std::optional<Impact> type_impact(const Comparison& comparison, TypeId old_type, TypeId new_type, Flow flow);

/// Whether a record's new size can harm a program: the program provides its storage, and there is no room to spare.
bool size_counts(const Comparison& comparison, const Record& old, const Record& next);

// The steps, in the order in which they run.
void compare_names(Comparison& comparison);
void compare_enums(Comparison& comparison);
void compare_layouts(Comparison& comparison);
void compare_passing(Comparison& comparison);
void compare_vtables(Comparison& comparison);
void compare_functions(Comparison& comparison);
void compare_variables(Comparison& comparison);
void compare_macros(Comparison& comparison);
/// Makes compatible the source breaks that concern only names which are marked as internal.
void pass_internal_names(Comparison& comparison);

}  // namespace abibot
