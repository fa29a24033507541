#pragma once

#include <cstddef>
#include <vector>

#include "bot/review/python/environment.hpp"

namespace abibot {

/// The most distributions that one command installs, and the most releases that are tried in vain for one conflict.
inline constexpr std::size_t kDistributionLimit = 2000;
inline constexpr std::size_t kBacktrackLimit = 200;

/// Does what one `pip install` with these pins does to the environment: what is installed stays if it is allowed, else
/// the newest release is taken, and an older one where that conflicts. Where pip would give up, the requirement that
/// cannot hold is set aside and recorded as a refused Replacement.
void install_together(const PythonSource& python, Environment& environment, const std::vector<const Pin*>& pins);

}  // namespace abibot
