#pragma once

#include <set>
#include <string>
#include <string_view>

#include "abibot/binding.hpp"
#include "analyzers/crate/rust_declarations.hpp"

// What crosses to and from the `crate` task of abibot-clang.

namespace abibot {

/// An item for `Binding::unchecked`.
inline Unchecked unchecked_in_crate(const std::string& path, std::string reason,
                                    Unchecked::Kind kind = Unchecked::Kind::opaque) {
  return {path, std::move(reason), {}, kind, {Subject::Kind::crate, path}};
}

struct CrateRequest {
  FileTree crate;
  HeaderSource sdk;
  HeaderOptions options;
  BindingSettings settings;

  void serialize(auto& archive) { archive(crate, sdk, options, settings); }
};

struct CrateAnswer {
  /// What compiling the C and C++ sources showed.
  Binding binding;
  /// As in CratePlan.
  RustDeclarations rust;
  std::set<std::string> vendored;
  std::set<std::string> published;
  /// Those of the Rust declarations' symbols that the crate's own C and C++ files mention.
  std::set<std::string> own_symbols;

  void serialize(auto& archive) { archive(binding, rust, vendored, published, own_symbols); }
};

}  // namespace abibot
