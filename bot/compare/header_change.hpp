#pragma once

#include "abibot/report.hpp"
#include "bot/environment/stack.hpp"

namespace abibot {

/// `header-change` between two states of a target's SDK. It is the one finding that needs both sides. Never throws.
Report check_header_change(const SdkFacts& facts, const Stack& before, const Stack& after);

}  // namespace abibot
