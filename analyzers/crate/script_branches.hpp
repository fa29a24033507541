#pragma once

#include <string_view>
#include <vector>

#include "abibot/binding.hpp"
#include "analyzers/crate/rust_cfg.hpp"

namespace abibot {

/// Where one token of a build script stands.
struct ScriptPlace {
  /// Going by the branches within its function.
  Compiled reached = Compiled::always;
  /// Empty outside any.
  std::string_view function;
};

/// One for each token. It decides `cfg`, tests of `CARGO_FEATURE_…`, and comparisons of a `…major…` variable with a
/// number, which are taken to be about the SDK. Any other branch is `probed`.
std::vector<ScriptPlace> script_places(RustTokens tokens, const BindingSettings& settings);

}  // namespace abibot
