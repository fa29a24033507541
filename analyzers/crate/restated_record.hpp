#pragma once

#include <string>

#include "abibot/header_model.hpp"
#include "analyzers/crate/type_match.hpp"

namespace abibot {

/// The first field that a Rust struct has in another place or of another type than the SDK's record, or the entries by
/// which its table of functions is longer, as report prose; empty if there is no fault. Fields are compared only as far
/// as both sides spell the same ones out one by one.
std::string record_fault(const RustRecord& restated, const Record& record, const TypeMatch& match);

}  // namespace abibot
