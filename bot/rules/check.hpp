#pragma once

#include <string>

#include "abibot/report.hpp"
#include "bot/environment/readers.hpp"
#include "bot/rules/scope.hpp"

namespace abibot {

/// The one judge: every command gets its findings, and what is unchecked, from here. All findings are `new`, and
/// belong to the environment's target if that has a name. Never throws for a bad package or source.
Report check(const Readers& readers, const Environment& environment, const Scope& scope);

/// Drops the findings of rules that the configuration turns off, and gives the others its severities.
void apply_rule_settings(Report& report, const Config& config);

/// The item for a step of a recipe whose effect is unknown. `text` tells it from the file's other steps.
Unchecked unchecked_step(const Location& location, const std::string& text, std::string reason);
Unchecked unchecked_step(const Location& location, const Opaque& step);

}  // namespace abibot
