#pragma once

#include <string>
#include <string_view>

#include "abibot/repository_pins.hpp"
#include "bot/config/config.hpp"
#include "bot/sources/git.hpp"

namespace abibot {

class Cache;

/// A malformed file costs only its own pins, and becomes a problem. With a cache, only the files near one that changed
/// are parsed again.
RepositoryPins read_pins(const GitRepository& repository, const std::string& commit, const Config& config,
                         const Cache* cache = nullptr);

}  // namespace abibot
