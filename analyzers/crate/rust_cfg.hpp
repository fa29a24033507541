#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analyzers/crate/rust_tokens.hpp"

namespace abibot {

/// Whether code is compiled when the crate is built as a dependency on Linux. Within one scope the greatest counts.
enum class Compiled {
  always,
  /// The build script decides, from what it finds on the machine.
  probed,
  /// A feature or another setting that is not known decides.
  sometimes,
  never,
};

/// Of the code in the `else`.
Compiled opposite(Compiled compiled);

/// What `cfg` sees in one build.
struct Configuration {
  /// All features that are on; nothing if they are not known.
  std::optional<std::set<std::string>> features;
  /// Further features that only some builds turn on.
  std::set<std::string> possible_features;
  /// The options that the build script may set, and the starts of the features that it may.
  std::set<std::string, std::less<>> probed_options;
  std::vector<std::string> probed_features;

  Compiled feature(std::string_view name) const;
  /// For what stands inside `cfg(…)`.
  Compiled evaluate(RustTokens predicate, int depth = 0) const;
};

}  // namespace abibot
