#pragma once

#include <vector>

#include "abibot/report.hpp"
#include "bot/review/sdk/stack.hpp"

namespace abibot {

/// One library across a change, seen from one target.
struct StackChange {
  const Stack& before;
  const Stack& after;
  /// The head's SDKs of every target, each once: a crate pin has to suit them all.
  std::vector<Sdk> all_sdks;
};

/// Gives each finding of `check_bindings` and `check_skew` on `change.after` the pin that would work, which is checked
/// like any other, and points it at the pin that the change moved. Adds the command that shows a binding's errors.
void add_fixes(Report& report, const SdkFacts& facts, const StackChange& change);

}  // namespace abibot
