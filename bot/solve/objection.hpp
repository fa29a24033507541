#pragma once

#include <string>

#include "bot/solve/options.hpp"

namespace abibot {

/// Why an option cannot mend the error, by evidence that is much cheaper than a trial: metadata, a wheel's directory
/// and its small libraries. Empty if a trial has to decide. `held` are the distributions that have to stay as they are.
std::string objection_to(const PythonSource& python, const Proposal& option, const Situation& situation,
                         const Names& held);

}  // namespace abibot
