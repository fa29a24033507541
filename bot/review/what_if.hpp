#pragma once

#include <string>

#include "abibot/target.hpp"
#include "bot/config/config.hpp"

namespace abibot {

/// A version to try in place of what the head pins. `name` is a library, crate, distribution or image.
struct WhatIf {
  std::string name;
  std::string version;
};

/// Rewrites the target's pins of that name, lock entries included, to ask for that release. A library's name stands for
/// its SDK, crates and wheels together. False if the target has no such pin.
bool apply_what_if(Target& target, const WhatIf& what_if, const Config& config);

}  // namespace abibot
