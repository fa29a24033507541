#pragma once

#include <vector>

#include "abibot/report.hpp"
#include "bot/compare/difference.hpp"
#include "bot/environment/stack.hpp"

// The versions that a report's table shows for one target.

namespace abibot {

/// A library's SDK, crate and wheel, moved or not.
std::vector<PinState> library_states(const Stack& before, const Stack& after);

/// The image, and the wheels that no library's state shows, where they move.
std::vector<PinState> other_states(const Environment& before, const Environment& after,
                                   const NativeDifference& difference);

/// The refs that move among the repositories that a target compiles and that no library's state shows.
std::vector<PinState> source_states(const Target& before, const Target& after);

}  // namespace abibot
