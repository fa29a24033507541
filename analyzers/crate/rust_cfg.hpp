#pragma once

#include <span>

#include "analyzers/crate/rust_tokens.hpp"

namespace abibot {

/// Whether code is compiled when the crate is built as a dependency on Linux. Within one scope the greatest counts.
enum class Compiled { always, sometimes, never };

/// For what stands inside `cfg(…)`. Features and whatever else the build decides give `sometimes`.
Compiled evaluate_cfg(std::span<const RustToken> predicate);

}  // namespace abibot
