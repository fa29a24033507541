#pragma once

#include <vector>

#include "abibot/header_model.hpp"

namespace abibot {

/// A record's own fields and then those of its non-virtual bases, each with its offset in the record. A field that
/// moves into a base and keeps its place is still found among them.
std::vector<Field> all_fields(const HeaderModel& model, const Record& record);

}  // namespace abibot
