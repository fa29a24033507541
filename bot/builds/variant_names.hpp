#pragma once

#include <string>
#include <vector>

#include "abibot/target.hpp"

namespace abibot {

/// A different name for each of the builds of one Dockerfile, such as `runtime-cuda13-aarch64`. A name holds only what
/// sets the build apart from the others, and a version only as far as it must, so that most bumps rename nothing.
std::vector<std::string> variant_names(const std::vector<Target>& targets);

}  // namespace abibot
