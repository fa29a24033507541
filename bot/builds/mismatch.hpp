#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/report.hpp"

// The two forms of `lock-mismatch`, for crates and wheels alike. The findings have no targets yet.

namespace abibot {

/// The lock file's `entries` of the package do not meet the requirement. `refuses` and `mends` are commands.
Finding stale_lock(const Pin& requirement, const std::string& lock_file, const std::vector<Pin>& entries,
                   std::string_view refuses, std::string_view mends);

/// The first two of one package's requirements that no version meets together.
std::optional<Finding> find_conflict(const std::vector<const Pin*>& requirements,
                                     const std::function<bool(const Pin&, const Pin&)>& can_both_hold);

/// The same for each package among a target's wheels. Only what is installed in one step has to hold together.
std::vector<Finding> wheel_conflicts(const std::vector<Pin>& pins, const std::string& python,
                                     const std::string& platform);

}  // namespace abibot
