#pragma once

#include <vector>

#include "abibot/report.hpp"
#include "bot/review/python/check_wheels.hpp"
#include "bot/review/python/site.hpp"

namespace abibot {

/// Commands that install the wheels in question into a throwaway container or folder. For an extension with an error
/// they import it and show both sides with `nm -D`; otherwise they import the extensions that the change affects.
std::vector<Verification> wheel_commands(const Site& site, const WheelScope& scope,
                                         const std::vector<Finding>& findings);

}  // namespace abibot
