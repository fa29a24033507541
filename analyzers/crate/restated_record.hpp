#pragma once

#include <string>

#include "abibot/header_model.hpp"
#include "analyzers/crate/rust_declarations.hpp"

namespace abibot {

/// The first field that a Rust struct has in another place than the SDK's record, as report prose; empty if there is
/// none. Only names are compared, and only as far as both sides spell the same fields out one by one.
std::string misplaced_field(const RustRecord& restated, const Record& record);

}  // namespace abibot
