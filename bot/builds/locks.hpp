#pragma once

#include <vector>

#include "abibot/report.hpp"
#include "bot/formats/parsed_files.hpp"

namespace abibot {

/// `lock-mismatch` for each package on which a Python lock file disagrees with a project, without targets.
std::vector<Finding> check_python_locks(ParsedFiles& files);

}  // namespace abibot
