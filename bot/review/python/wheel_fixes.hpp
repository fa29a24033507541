#pragma once

#include <cstddef>
#include <vector>

#include "abibot/report.hpp"
#include "bot/review/python/check_wheels.hpp"
#include "bot/review/python/site.hpp"

namespace abibot {

/// The most releases of one distribution that the search for a fix opens.
inline constexpr std::size_t kFixReleaseLimit = 24;

/// Gives each error the newest release of its provider that fits all of the target's extensions, and the newest build
/// of the extension that fits the provider. Where there is neither, the fix says where abibot looked.
void add_wheel_fixes(std::vector<Finding>& findings, const Site& site, const WheelScope& scope);

}  // namespace abibot
