#pragma once

#include "abibot/binding.hpp"
#include "abibot/header_model.hpp"
#include "analyzers/crate/crate_task.hpp"

namespace abibot {

/// Holds the crate's Rust declarations to the SDK's headers, and adds the uses and mismatches to its Binding.
/// A declaration that the SDK lacks counts if `vendored` has it or its name starts like those of the SDK's functions:
/// the others belong to the C library or to a third one.
void match_foreign_items(CrateAnswer& crate, const HeaderModel& sdk, const HeaderModel& vendored);

}  // namespace abibot
