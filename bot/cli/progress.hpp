#pragma once

#include "bot/sources/http.hpp"

namespace abibot {

/// Shows long downloads on one line of standard error. Empty unless that is a terminal.
Progress terminal_progress();

/// Erases that line, so that other output starts clean.
void clear_progress();

}  // namespace abibot
