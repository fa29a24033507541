#pragma once

#include <vector>

#include "abibot/report.hpp"
#include "bot/environment/readers.hpp"
#include "bot/rules/scope.hpp"

namespace abibot {

/// The commands that confirm or refute what the findings say of one target, or that show that it is sound.
std::vector<Verification> verification_commands(const Readers& readers, const Environment& environment,
                                                const Scope& scope, const std::vector<Finding>& findings);

}  // namespace abibot
