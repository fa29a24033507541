#include <array>

#include "analyzers/header/comparison.hpp"

namespace abibot {
namespace {

/// What happens to a program that was built against the old headers, for each impact that the kind can have.
struct KindText {
  ChangeKind kind;
  std::string_view name;
  std::string_view binary;
  std::string_view source;
  std::string_view compatible = "The program is not affected.";
};

constexpr std::string_view kUndefined = "The program fails to load, or at the first use, with an undefined symbol.";
constexpr std::string_view kUsesFail = "The program goes on working, but code that uses it no longer compiles.";
constexpr std::string_view kUsesDiffer =
    "The program goes on working, but code that uses it may not compile or may mean something else.";
constexpr std::string_view kWrongArguments =
    "The call links, and the library reads its arguments from the wrong places.";
constexpr std::string_view kOldValue = "The program keeps the old value until it is compiled again.";
constexpr std::string_view kWrongBytes = "The program and the library read the same bytes as different types.";

constexpr std::array kKindTexts = {
    KindText{ChangeKind::function_added, "function-added"},
    KindText{ChangeKind::function_removed, "function-removed", kUndefined, kUsesFail},
    KindText{ChangeKind::function_inlined, "function-inlined",
             "The library need not export it any more, and the program then fails with an undefined symbol."},
    KindText{ChangeKind::function_deleted, "function-deleted", kUndefined, kUsesFail},
    KindText{ChangeKind::parameters_changed, "parameters-changed", kWrongArguments, kUsesDiffer},
    KindText{ChangeKind::return_type_changed, "return-type-changed",
             "The call links, and the program misreads the result.", kUsesDiffer},
    KindText{ChangeKind::qualifiers_changed, "qualifiers-changed", kUndefined, kUsesDiffer},
    KindText{ChangeKind::static_changed, "static-changed",
             "The call links, but the two sides disagree on whether `this` comes first, so every argument shifts.",
             kUsesDiffer},
    KindText{ChangeKind::calling_convention_changed, "calling-convention-changed", kWrongArguments, kUsesDiffer},
    KindText{ChangeKind::linkage_changed, "linkage-changed", kUndefined},
    KindText{ChangeKind::symbol_changed, "symbol-changed", kUndefined, kUsesDiffer},
    KindText{ChangeKind::visibility_changed, "visibility-changed", kUndefined},
    KindText{ChangeKind::made_pure, "made-pure",
             "A class of the program that does not override it needs a symbol that the library may have dropped.",
             "The program goes on working, but a class that does not override it can no longer be instantiated."},
    KindText{ChangeKind::made_explicit, "made-explicit", "",
             "The program goes on working, but implicit conversions no longer compile."},
    KindText{ChangeKind::made_final, "made-final", "",
             "Code that derives from it or overrides it no longer compiles, and the library may bypass an override."},
    KindText{ChangeKind::noexcept_removed, "noexcept-removed", "",
             "The program goes on working unless it throws, but code that counts on `noexcept` may not compile."},
    KindText{ChangeKind::access_narrowed, "access-narrowed", "", kUsesFail},
    KindText{ChangeKind::default_argument_changed, "default-argument-changed", "",
             "The program goes on passing the old value; compiled again, it passes another or fails to compile."},
    KindText{ChangeKind::inline_body_changed, "inline-body-changed", "", "",
             "The program keeps the old body until it is compiled again."},
    KindText{ChangeKind::variable_added, "variable-added"},
    KindText{ChangeKind::variable_removed, "variable-removed", kUndefined, kUsesFail},
    KindText{ChangeKind::variable_type_changed, "variable-type-changed", kWrongBytes, kUsesDiffer},
    KindText{ChangeKind::thread_local_changed, "thread-local-changed",
             "The program looks for it in the wrong kind of storage, and fails to load or reads other memory.",
             kUsesDiffer},
    KindText{ChangeKind::constant_changed, "constant-changed", "", kOldValue, kOldValue},
    KindText{ChangeKind::type_added, "type-added"},
    KindText{ChangeKind::type_removed, "type-removed", kUndefined, kUsesFail},
    KindText{
        ChangeKind::layout_changed, "layout-changed",
        "The program uses the old size and offsets, so it and the library silently read and write the wrong bytes.", "",
        "The program is not affected, unless it shares the type in a way that the headers do not show."},
    KindText{ChangeKind::passing_changed, "passing-changed",
             "The call links, but one side looks for the value where the other did not put it."},
    KindText{ChangeKind::vtable_changed, "vtable-changed",
             "A virtual call between the program and the library silently runs another function, or crashes."},
    KindText{ChangeKind::base_removed, "base-removed", "",
             "The program goes on working, but conversions to the base and uses of its members no longer compile."},
    KindText{ChangeKind::field_renamed, "field-renamed", "", kUsesFail},
    KindText{ChangeKind::field_removed, "field-removed", "", kUsesFail},
    KindText{ChangeKind::field_type_changed, "field-type-changed", kWrongBytes, kUsesDiffer},
    KindText{
        ChangeKind::enum_size_changed, "enum-size-changed",
        "The program and the library disagree on how many bytes a value has, and on the place of what follows it."},
    KindText{ChangeKind::enum_made_scoped, "enum-made-scoped", "",
             "The program goes on working, but bare enumerators and conversions to integers no longer compile."},
    KindText{ChangeKind::enumerator_added, "enumerator-added", "", "",
             "The program is not affected, unless the library hands it the new value."},
    KindText{ChangeKind::enumerator_removed, "enumerator-removed",
             "The program passes, or waits for, a value that the library no longer knows.", kUsesFail},
    KindText{ChangeKind::enumerator_value_changed, "enumerator-value-changed",
             "The program uses the old numbers, which silently mean something else to the library.", kOldValue,
             kOldValue},
    KindText{ChangeKind::alias_changed, "alias-changed",
             "What is declared with it has another symbol or representation, so the program fails to load or "
             "misreads values.",
             kUsesDiffer},
    KindText{ChangeKind::alias_removed, "alias-removed", "", kUsesFail},
    KindText{ChangeKind::template_parameters_changed, "template-parameters-changed",
             "The same spelling now names another type, so the program misses symbols or uses the wrong layout.",
             kUsesDiffer},
    KindText{ChangeKind::inline_namespace_changed, "inline-namespace-changed", kUndefined},
    KindText{ChangeKind::abi_tag_changed, "abi-tag-changed", kUndefined},
    KindText{ChangeKind::macro_added, "macro-added"},
    KindText{ChangeKind::macro_removed, "macro-removed", "", kUsesFail},
    KindText{ChangeKind::macro_changed, "macro-changed", "",
             "The program keeps the old expansion until it is compiled again.",
             "The program keeps the old expansion until it is compiled again."},
};

static_assert(kKindTexts.back().kind == ChangeKind::macro_changed);
static_assert([] {
  for (std::size_t i = 0; i < kKindTexts.size(); ++i) {
    if (static_cast<std::size_t>(kKindTexts[i].kind) != i) return false;
  }
  return true;
}());

}  // namespace

std::string_view to_string(Impact impact) {
  return impact == Impact::binary ? "binary" : impact == Impact::source ? "source" : "compatible";
}

std::string_view to_string(ChangeKind kind) {
  return kKindTexts.at(static_cast<std::size_t>(kind)).name;
}

std::string_view effect_of(ChangeKind kind, Impact impact) {
  const KindText& text = kKindTexts.at(static_cast<std::size_t>(kind));
  if (impact == Impact::binary) return text.binary.empty() ? kUndefined : text.binary;
  if (impact == Impact::source) return text.source.empty() ? kUsesDiffer : text.source;
  return text.compatible;
}

}  // namespace abibot
