#pragma once

#include <optional>
#include <string>

#include "abibot/report.hpp"
#include "abibot/target.hpp"
#include "bot/sources/sdk/upstream.hpp"

// Edits that add text. Each is only a proposal, since the review of the edited files decides whether it works.

namespace abibot {

/// Adds a requirement beside the pin at `anchor`, or without one to the target's last `pip install`.
std::optional<Suggestion> new_requirement(const Checkout& project, const Target& target, const Location& anchor,
                                          const std::string& requirement);

/// Adds an ENV line for the folder at the end of the Dockerfile's stage that the target builds.
std::optional<Suggestion> library_path_line(const Checkout& project, const Target& target, const std::string& folder);

}  // namespace abibot
