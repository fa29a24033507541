#pragma once

#include <string>

#include "abibot/stale_report.hpp"
#include "bot/sources/git.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// For each native pin of the commit: how far behind it is, how far it can move alone, what blocks the next release,
/// and what would have to move with it. Never throws for a source that is out of reach.
StaleReport find_stale_pins(const Sources& sources, const GitRepository& repository, const std::string& commit);

}  // namespace abibot
