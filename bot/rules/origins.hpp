#pragma once

#include "abibot/report.hpp"

namespace abibot {

/// Where a missing symbol or library has nothing near it, says whose it is by its name.
void add_origins(Report& report);

}  // namespace abibot
