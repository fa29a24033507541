#pragma once

#include <vector>

#include "abibot/report.hpp"
#include "bot/review/sdk/stack.hpp"

// The rules for one library in one target. None throws: what cannot be read is unchecked. They leave out the Stack's
// own unchecked items, and the search for a pin that works, which is in fixes.hpp.

namespace abibot {

/// `binding-does-not-compile` for each of the crates, and `sdk-runtime-skew` for the headers that one carries.
Report check_bindings(const SdkFacts& facts, const Stack& stack);

/// `sdk-runtime-skew` between the SDK and the wheel: an error for each changed entity that a crate or one of the
/// `shipped` binaries uses, else one warning.
Report check_skew(const SdkFacts& facts, const Stack& stack, const std::vector<Package>& shipped = {});

/// `header-change` between two states of a target's SDK.
Report check_header_change(const SdkFacts& facts, const Stack& before, const Stack& after);

}  // namespace abibot
