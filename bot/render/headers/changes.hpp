#pragma once

#include <string>

#include "abibot/header_changes.hpp"
#include "bot/render/render.hpp"

namespace abibot {

/// `error` for a binary or source break, else `incomplete` if something is unchecked, else `ok`.
Verdict verdict(const HeaderChanges& result);

std::string render(const HeaderChanges& result, Format format, const RenderOptions& options = {});

}  // namespace abibot
