#pragma once

#include <vector>

#include "bot/rules/rule.hpp"

namespace abibot {

/// The packages that the rules on an image's libraries lay over it: its own, and the catalogue's wheels.
std::vector<Package> packages_over_image(const RuleInput& input);

/// Points the findings at the image's pin, with its digest as evidence.
void place_at_image(Report& report, const Environment& environment);

}  // namespace abibot
