#pragma once

#include "abibot/report.hpp"
#include "analyzers/wheel/check.hpp"
#include "bot/environment/package_set.hpp"

namespace abibot {

/// Loads the consumers' binaries as glibc would. What something unread may supply is unchecked, and no finding.
Report load_distributions(const Config& config, const PackageSet& packages, const Names& consumers,
                          const CheckOptions& options);

}  // namespace abibot
