#pragma once

#include <string>
#include <vector>

#include "bot/environment/environment.hpp"

namespace abibot {

/// The `pip install` commands that bring these distributions as the target has them, each from its own indexes. `pip`
/// is what starts such a command. What the image holds is left out.
std::vector<std::string> install_commands(const Environment& environment, const std::vector<std::string>& names,
                                          const Config& config, const std::string& pip);

/// The options by which pip looks for the distribution where the target does.
std::vector<std::string> index_options(const Config& config, const Installed& distribution);

}  // namespace abibot
