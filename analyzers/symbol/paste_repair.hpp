#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/symbol/paste.hpp"

namespace abibot {

/// Undoes what terminals, loggers and Markdown do to text: colours, box borders, escapes, links, entities and UTF-16.
std::string clean_paste(std::string_view pasted);

bool looks_mangled(std::string_view word);

/// Sets `symbol` and `cut` from a mangled name that may have lost underscores or its end, or have other text glued to
/// it. `next_lines` holds the first word of each following line, where a wrapped name goes on.
void mend_mangled_name(std::string_view word, const std::vector<std::string_view>& next_lines, PastedError& error);

}  // namespace abibot
