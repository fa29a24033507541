#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "abibot/package.hpp"
#include "abibot/report.hpp"
#include "analyzers/wheel/system.hpp"

namespace abibot {

inline constexpr std::size_t kPasteLimit = std::size_t{16} << 20;

/// A finding for each loader or linker error in pasted text, explained with what the providers hold, if there are any.
/// Throws Error if the text is longer than kPasteLimit.
Report explain_paste(std::string_view pasted, const std::vector<Package>& providers, const System& system = {});

}  // namespace abibot
