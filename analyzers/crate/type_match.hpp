#pragma once

#include <string>

#include "abibot/header_model.hpp"
#include "analyzers/crate/rust_declarations.hpp"

namespace abibot {

/// Holds Rust's types to C's, by what a call or a load can tell: integer or floating, and the width. Signedness,
/// constness and the names of structs make no difference, and neither does a type that cannot be resolved.
struct TypeMatch {
  const RustDeclarations& rust;
  const HeaderModel& sdk;

  bool differ(const RustType& declared, TypeId id, int depth = 0) const;
  /// "`c_uint` as parameter 2, but the SDK's has `size_t`", as report prose; empty if the signatures agree. `parts` are
  /// the result and then the parameters.
  std::string signature_fault(const RustType& declared, const std::vector<TypeId>& parts, int depth = 0) const;
  /// The same for a field or variable, which `role` names.
  std::string value_fault(const RustType& declared, TypeId id, std::string_view role) const;
  /// Through the crate's aliases and enums, and through `Option` and the other wrappers that add nothing.
  const RustType& resolved(const RustType& type) const;
};

}  // namespace abibot
