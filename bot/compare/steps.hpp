#pragma once

#include <vector>

#include "abibot/target.hpp"
#include "abibot/unchecked.hpp"
#include "bot/config/config.hpp"

// The steps of a recipe whose files abibot does not read, across a change.

namespace abibot {

/// Whether the loader may find other libraries: its path changed, or what system packages and copies bring.
bool changes_surroundings(const Target& base, const Target& head);

/// Whether the head drops a system package or a copy, which may have held a library.
bool drops_supplier(const Target& base, const Target& head);

/// An item for each such step that the change touches, and that may bring other native code than before.
std::vector<Unchecked> changed_steps(const Config& config, const Target& base, const Target& head);

}  // namespace abibot
