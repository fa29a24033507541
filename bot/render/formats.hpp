#pragma once

#include <string>

#include "bot/render/render.hpp"

// The four forms of a Report, between which `render` chooses.

namespace abibot {

std::string report_text(const Report& report, const RenderOptions& options);
std::string report_markdown(const Report& report, const RenderOptions& options);
std::string report_json(const Report& report);
std::string report_sarif(const Report& report);

}  // namespace abibot
