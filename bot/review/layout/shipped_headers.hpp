#pragma once

#include <cstddef>
#include <vector>

#include "abibot/header_model.hpp"
#include "abibot/package.hpp"
#include "bot/review/layout/linkage.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// The most headers that are parsed for a library whose catalogue entry names no umbrella header.
inline constexpr std::size_t kShippedHeaderLimit = 2000;

/// The model of the headers that a package ships for the linked libraries, through the cache: the catalogue's umbrella
/// headers, else those named like the libraries or their namespaces, else all. Throws Error if it ships none.
HeaderModel shipped_headers(const Sources& sources, const Package& package, const std::vector<Linkage>& linked);

}  // namespace abibot
