#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "abibot/header_model.hpp"
#include "abibot/package.hpp"
#include "bot/rules/layout/linkage.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// The most headers that are parsed for a library whose catalogue entry names no umbrella header.
inline constexpr std::size_t kShippedHeaderLimit = 2000;

/// The catalogue entry that names the umbrella headers for a soname; null if none does.
const Library* umbrella_entry(const Config& config, const std::string& soname);

/// The model of the headers that a package ships for libraries which share one `umbrella_entry`, through the cache:
/// the umbrella headers, else those named like the libraries or their symbols, else all. Throws Error if it ships none.
HeaderModel shipped_headers(const Sources& sources, const Package& package, const std::vector<Linkage>& linked);

}  // namespace abibot
