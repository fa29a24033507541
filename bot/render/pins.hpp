#pragma once

#include <string>

#include "abibot/repository_pins.hpp"
#include "bot/render/render.hpp"

namespace abibot {

/// The result of `abibot pins`. SARIF holds only the mismatches and the problems.
std::string render_pins(const RepositoryPins& pins, Format format, const RenderOptions& options = {});

}  // namespace abibot
