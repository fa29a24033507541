#pragma once

#include <vector>

#include "abibot/repository_pins.hpp"
#include "bot/builds/crates.hpp"

namespace abibot {

/// Gives each target the archives that are SDKs and the crates that it builds, and makes a target of each manifest
/// whose crates no other has. docs/bindings.md has the rules.
void tie_crates_to_targets(RepositoryPins& result, const CratePins& crates, const ParsedFiles& files);

/// For `RepositoryPins::linking_crates`.
std::vector<Pin> linking_crates(const CratePins& crates, const Config& config);

bool is_ignored_target(const Target& target, const Config& config);

}  // namespace abibot
