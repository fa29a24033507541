#pragma once

#include <string>
#include <vector>

#include "abibot/build.hpp"
#include "bot/formats/parsed_files.hpp"

namespace abibot {

/// The builds of a Dockerfile that nothing is seen to build: the one with its defaults, and where `FROM ${NAME}` picks
/// among stages, one for each stage that only another value of that argument can reach.
std::vector<Build> default_builds(const std::string& path, ParsedFiles& files);

}  // namespace abibot
