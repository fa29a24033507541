#pragma once

#include "bot/builds/plans.hpp"
#include "bot/recipe/recipe.hpp"

namespace abibot {

/// The target with its recipe, and with every pin but those of crates.
Interpretation make_target(const TargetPlan& plan, ParsedFiles& files, const Surroundings& surroundings);

/// Whether a requirements file's name says that it only constrains.
bool is_constraints_file(std::string_view path);

}  // namespace abibot
