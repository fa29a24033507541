#pragma once

#include <string>

#include "abibot/report.hpp"
#include "bot/compare/difference.hpp"

namespace abibot {

/// A clause that names the part of the change which leads to a new finding; empty if the finding's headline says it.
std::string cause_of(const Finding& finding, const Environment& base, const Environment& head,
                     const NativeDifference& difference);

}  // namespace abibot
