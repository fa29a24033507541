#pragma once

#include <string>

#include "abibot/repository_pins.hpp"
#include "bot/config/config.hpp"

namespace abibot {

/// A repository's first configuration. It changes nothing as it stands: its comments say what was found, and hold the
/// settings that this repository is likely to want, ready to be uncommented.
std::string starting_config(const RepositoryPins& pins, const Config& config);

}  // namespace abibot
