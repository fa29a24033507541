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

/// False if a change to the file cannot move a pin, whatever it holds. It looks at the name alone, and so also accepts
/// the text files that `-r` and `-c` may name.
bool may_hold_pins(std::string_view path, const Config& config);

}  // namespace abibot
