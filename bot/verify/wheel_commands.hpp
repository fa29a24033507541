#pragma once

#include <vector>

#include "abibot/report.hpp"
#include "bot/environment/package_set.hpp"
#include "bot/rules/scope.hpp"

namespace abibot {

/// Commands that build the target, or else repeat its installs in a throwaway container or folder. For an extension
/// with an error they import it and show both sides with `nm -D`; otherwise they import the extensions in the scope.
std::vector<Verification> wheel_commands(const Config& config, const PackageSet& packages, const Scope& scope,
                                         const std::vector<Finding>& findings);

}  // namespace abibot
