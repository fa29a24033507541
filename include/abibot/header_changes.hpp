#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/header_model.hpp"
#include "abibot/report.hpp"

namespace abibot {

enum class Impact {
  compatible,
  source,  ///< Built programs go on working, but their sources may not compile or may mean something else.
  binary,  ///< Code compiled against the old headers misbehaves with the new library.
};

enum class ChangeKind {
  function_added,
  function_removed,
  function_inlined,
  function_deleted,
  parameters_changed,
  return_type_changed,
  qualifiers_changed,
  static_changed,
  calling_convention_changed,
  linkage_changed,
  symbol_changed,
  visibility_changed,
  made_pure,
  made_explicit,
  made_final,
  noexcept_removed,
  access_narrowed,
  default_argument_changed,
  inline_body_changed,
  variable_added,
  variable_removed,
  variable_type_changed,
  thread_local_changed,
  constant_changed,
  type_added,
  type_removed,
  layout_changed,
  passing_changed,
  vtable_changed,
  base_removed,
  field_renamed,
  field_removed,
  field_type_changed,
  enum_size_changed,
  enum_made_scoped,
  enumerator_added,
  enumerator_removed,
  enumerator_value_changed,
  alias_changed,
  alias_removed,
  template_parameters_changed,
  inline_namespace_changed,
  abi_tag_changed,
  macro_added,
  macro_removed,
  macro_changed,
};

/// A function or variable whose own contract changed. A side on which it has no symbol is empty.
struct SymbolChange {
  std::string name;
  std::string old_symbol;
  std::string new_symbol;

  bool operator==(const SymbolChange&) const = default;
};

/// A function or variable through which a changed type crosses between program and library.
struct Affected {
  std::string name;
  std::string symbol;

  bool operator==(const Affected&) const = default;
};

/// One cause, with all that follows from it.
struct Change {
  ChangeKind kind = ChangeKind::function_added;
  Impact impact = Impact::compatible;
  /// As `Declared::entity`.
  std::string entity;
  std::string header;
  /// The declaration, value or size on each side, as plain text; empty where there is none.
  std::string before;
  std::string after;
  /// Those of the first of `symbols`.
  std::string old_symbol;
  std::string new_symbol;
  /// In report prose: what differs, in a few words ("parameter 1: `int` → `size_t`"), and a sentence on what happens
  /// to a program that was built against the old headers.
  std::string summary;
  std::string effect;
  /// Report prose: moved fields and slots, and the types that change with it.
  std::vector<std::string> details;
  /// The `Declared::name` of all that changed for this cause: each instantiation, each record that holds or derives
  /// from a changed one, each function whose signature follows a changed alias.
  std::vector<std::string> names;
  /// Every form and instantiation. For a vtable, its `_ZTV` symbol too.
  std::vector<SymbolChange> symbols;
  std::vector<Affected> affected;
};

struct HeaderChanges {
  /// Binary breaks first, then source breaks, then the rest; by entity within each.
  std::vector<Change> changes;
  std::vector<Unchecked> unchecked;
  /// The headers among `unchecked` that lack an include, but were parsed without any error on both sides.
  std::vector<std::string> parsed_anyway;
};

/// One symbol that a library defines.
struct Export {
  /// The version that a program gets when it is linked; empty if the symbol has none.
  std::string version;
  /// The versions that remain for programs that were linked earlier.
  std::vector<std::string> older;

  void serialize(auto& archive) { archive(version, older); }
};

/// What the libraries that come with each side's headers define, by symbol. Empty for a side that has none.
struct Exports {
  ByName<Export> before;
  ByName<Export> after;
};

/// What a program that was built against `before` meets in `after`. Swap them for the other direction.
HeaderChanges compare(const HeaderModel& before, const HeaderModel& after, const Exports& exports = {});

/// Makes compatible the binary changes of the entities that match one of the globs: those whose old form the library is
/// known to go on serving, through symbol versions or a version that the program states. It holds for upgrades only.
void allow_versioned(HeaderChanges& compared, const std::vector<std::string>& globs);

/// The public headers that were not read in full, each with the reason.
std::vector<Unchecked> unread_headers(const HeaderModel& model);

std::string_view to_string(Impact impact);
/// As in `function-removed`.
std::string_view to_string(ChangeKind kind);

}  // namespace abibot
