#pragma once

#include <optional>

#include "bot/builds/stated/value.hpp"

// GitHub Actions' expressions. `contexts` maps `matrix`, `env` and so on to their values. What depends on an unknown
// value is unknown. In a map that has the key `*`, every absent key is unknown and not null.

namespace abibot::stated {

/// The text between `${{` and `}}`. Throws Error if it is malformed.
Value evaluate_expression(const PlacedText& expression, const Value& contexts);

/// Replaces the expressions in every text of the value. A text that is one expression takes the kind of its result.
/// Numbers are spelled as the runner does, so that `3.10` becomes `3.1`.
Value interpolate(const Value& value, const Value& contexts);

/// Nothing if it cannot be known.
std::optional<bool> truthiness(const Value& value);

/// Whether a job or step with this `if` may run.
bool may_run(const Value& condition, const Value& contexts);

/// A map whose absent keys are unknown.
Value open_map(bool optional = false);

}  // namespace abibot::stated
