#pragma once

#include <string>
#include <vector>

#include "bot/solve/enumerate.hpp"

namespace abibot {

/// `abibot match`. Throws a usage Error as `open_arguments` does.
MatchReport match_consumer(const Sources& sources, const std::string& consumer,
                           const std::vector<std::string>& providers, const ReleaseChoice& choice);

}  // namespace abibot
