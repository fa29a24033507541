#pragma once

#include "abibot/report.hpp"
#include "bot/review/python/check_wheels.hpp"
#include "bot/review/python/site.hpp"

namespace abibot {

/// `pin-replaced` for each native distribution that a requirement excludes, where either side moved. Where the change
/// brings the requirement and pip would refuse it, the report also has what fails once the requirement has its way.
Report check_replacements(const Site& site, const WheelScope& scope);

}  // namespace abibot
