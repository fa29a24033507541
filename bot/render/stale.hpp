#pragma once

#include <string>

#include "abibot/stale_report.hpp"
#include "bot/render/render.hpp"

namespace abibot {

/// The Markdown is the body of the weekly issue.
std::string render_stale(const StaleReport& report, Format format, const RenderOptions& options = {});

}  // namespace abibot
