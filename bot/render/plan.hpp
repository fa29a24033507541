#pragma once

#include <string>

#include "abibot/report.hpp"
#include "bot/render/json.hpp"

namespace abibot {

/// Whether the report has a plan with something to do.
bool offers_plan(const Report& report);

/// Report prose that introduces the plan: what it was found to mend, and for which targets.
std::string plan_sentence(const Report& report);

/// The patch without the lines that only git needs, and with the name of each file.
std::string short_patch(const Plan& plan);

/// The fenced blocks of the patch and of the commands.
std::string plan_markdown(const Plan& plan);
/// The same for a terminal, indented.
std::string plan_text(const Plan& plan, bool colour);

OutputJson plan_json(const Plan& plan);

}  // namespace abibot
