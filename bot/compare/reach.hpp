#pragma once

#include "bot/compare/difference.hpp"
#include "bot/environment/package_set.hpp"

// Whom a change reaches in other ways than through DT_NEEDED. Each adds to the scope's affected distributions.

namespace abibot {

/// The users of a C API whose tables move to another module, and the dependents of a package whose bindings get other
/// internals.
void add_python_users(const Config& config, const PackageSet& before, const PackageSet& after,
                      NativeDifference& difference);

/// The catalogued and CUDA libraries that the change removes or hides, and those who open one by name.
void add_lost_libraries(const PackageSet& before, const PackageSet& after, Scope& scope);

}  // namespace abibot
