#include "analyzers/header/signatures.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {

std::vector<SignatureDifference> signature_differences(const Comparison& comparison, const Function& old,
                                                       const Function& next) {
  std::vector<SignatureDifference> found;
  const auto compare_type = [&](ChangeKind kind, const std::string& label, TypeId a, TypeId b, Flow flow) {
    const Type& old_type = comparison.before.type(a);
    const Type& new_type = comparison.after.type(b);
    if (const auto impact = type_impact(comparison, a, b, old.is_virtual && flow == Flow::in ? Flow::both : flow)) {
      found.push_back(
          {kind, *impact, label + ": " + arrow(old_type, new_type), comparison.alias_cause(old_type, new_type)});
    }
  };
  const auto note = [&](ChangeKind kind, std::string text, Impact impact = Impact::binary) {
    found.push_back({kind, impact, std::move(text)});
  };
  for (std::size_t i = 0; i < std::max(old.parameters.size(), next.parameters.size()); ++i) {
    const std::string label = fmt::format("parameter {}", i + 1);
    if (i >= next.parameters.size()) {
      note(ChangeKind::parameters_changed,
           fmt::format("{} ({}) is removed", label, code(comparison.before.type(old.parameters[i].type).spelled)));
    } else if (i >= old.parameters.size()) {
      const bool same_symbol = old.imported && !old.symbols.empty() && first_symbol(old) == first_symbol(next);
      const bool optional = !next.parameters[i].initial.empty() && !same_symbol && !old.is_virtual;
      note(ChangeKind::parameters_changed,
           fmt::format("{} ({}) is added", label, code(comparison.after.type(next.parameters[i].type).spelled)),
           optional ? Impact::compatible : Impact::binary);
    } else {
      compare_type(ChangeKind::parameters_changed, label, old.parameters[i].type, next.parameters[i].type, Flow::in);
    }
  }
  if (old.convention.ends_with("...") != next.convention.ends_with("...")) {
    note(ChangeKind::parameters_changed, next.convention.ends_with("...") ? "now variadic" : "no longer variadic");
  } else if (old.convention != next.convention) {
    const auto text = [](const std::string& convention) { return convention.empty() ? "default" : convention; };
    note(ChangeKind::calling_convention_changed,
         "calling convention: " + arrow(text(old.convention), text(next.convention)));
  }
  if (old.is_static != next.is_static) {
    note(ChangeKind::static_changed, next.is_static ? "now static" : "no longer static");
  } else if (old.qualifiers != next.qualifiers) {
    const auto text = [](const std::string& qualifiers) { return qualifiers.empty() ? "none" : code(qualifiers); };
    note(ChangeKind::qualifiers_changed,
         fmt::format("qualifiers: {} → {}", text(old.qualifiers), text(next.qualifiers)),
         old.qualifiers.empty() && next.qualifiers == "const" && !old.is_virtual ? Impact::compatible : Impact::source);
  }
  const Type& old_result = comparison.before.type(old.result);
  const Type& new_result = comparison.after.type(next.result);
  const bool in_register =
      new_result.kind != Type::Kind::record && new_result.kind != Type::Kind::other && new_result.bits <= 64;
  if (old_result.kind == Type::Kind::none && new_result.kind != Type::Kind::none && in_register && !old.is_virtual) {
    note(ChangeKind::return_type_changed, "result: " + arrow(old_result, new_result), Impact::compatible);
  } else if (old_result.spelled != "auto" && new_result.spelled != "auto") {
    compare_type(ChangeKind::return_type_changed, "result", old.result, next.result, Flow::out);
  }
  return found;
}

}  // namespace abibot
