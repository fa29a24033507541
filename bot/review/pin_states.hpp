#pragma once

#include <vector>

#include "abibot/report.hpp"
#include "bot/review/moves.hpp"
#include "bot/review/sdk/stack.hpp"

// The name and the versions that a report's table shows for one target.

namespace abibot {

/// The extras of a project go by its name, as the variants of a group do.
TargetLabel target_label(const Target& target);

/// A library's SDK, crate and wheel, moved or not.
std::vector<PinState> library_states(const Stack& before, const Stack& after);

/// The image and the wheels outside the catalogue, where they move.
std::vector<PinState> other_states(const TargetChange& change, const Environment& before, const Environment& after);

}  // namespace abibot
