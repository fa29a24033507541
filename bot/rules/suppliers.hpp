#pragma once

#include "abibot/report.hpp"
#include "bot/environment/package_set.hpp"

namespace abibot {

/// Turns each finding of a missing library, version or symbol into an unchecked item, if something that was not read
/// may supply it: a wheel, the image, a system package, a copy, a build or an opaque step.
void allow_for_unread_suppliers(Report& report, const Config& config, const PackageSet& packages);

}  // namespace abibot
