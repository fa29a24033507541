#pragma once

#include "analyzers/crate/build_script.hpp"
#include "analyzers/crate/crate_plan.hpp"
#include "analyzers/crate/native_files.hpp"
#include "analyzers/header/header_files.hpp"

// What a build script asks of the SDK itself. Both need the plan's `sdk_folders` and `sdk_words`.

namespace abibot {

/// Adds an error for each header of the SDK that the script gives bindgen and the SDK lacks. For the others it adds a
/// generated header that includes them, and returns its path; empty if there are none.
std::string check_bindgen_headers(const BuildScript& script, const NativeFiles& native, const HeaderFiles& sdk,
                                  CratePlan& plan);

/// Adds a mismatch for each demand that the SDK's release does not meet.
void check_demands(const BuildScript& script, const BindingSettings& settings, CratePlan& plan);

}  // namespace abibot
