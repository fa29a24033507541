#pragma once

#include <string>

#include "abibot/match_report.hpp"
#include "bot/render/render.hpp"

namespace abibot {

std::string render_match(const MatchReport& report, Format format, const RenderOptions& options = {});

}  // namespace abibot
