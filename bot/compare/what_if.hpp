#pragma once

#include <optional>
#include <string>

#include "abibot/target.hpp"
#include "bot/config/config.hpp"

namespace abibot {

/// A version to try in place of what a target pins. `name` is a library, crate, distribution or image. A distribution
/// also takes a PEP 440 specifier, and an image `@DIGEST`.
struct WhatIf {
  std::string name;
  std::string version;
  /// Without it, a library's name stands for its SDK, crates and wheels together.
  std::optional<PinKind> kind;
  /// Only the pins in this file move; empty means all.
  std::string file;
};

/// Rewrites the target's pins of that name, lock entries included, to ask for that release. False if it has none.
bool apply_what_if(Target& target, const WhatIf& what_if, const Config& config);

/// Has the target's last install ask for the distribution too. False if the target installs nothing.
bool add_what_if(Target& target, const WhatIf& what_if);

}  // namespace abibot
