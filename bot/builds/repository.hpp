#pragma once

#include <string>

#include "abibot/repository_pins.hpp"
#include "bot/config/config.hpp"
#include "bot/sources/git.hpp"

// What a commit ships. All parsing and interpreting happens in a child, which is sent the files that it asks for. The
// cache may be null.

namespace abibot {

class Cache;

/// A malformed file costs only its own pins, and becomes a problem.
RepositoryPins read_pins(const GitRepository& repository, const std::string& commit, const Config& config,
                         const Cache* cache = nullptr);

/// The same for the base of a change. The previous base's answer is taken if nothing that it rests on has changed.
RepositoryPins read_base_pins(const GitRepository& repository, const std::string& base, const Config& config,
                              const Cache* cache);

/// One of the commit's targets, interpreted again with the variables, the files and the Python of its base image.
Target target_on(const GitRepository& repository, const std::string& commit, const Config& config, const Cache* cache,
                 const Target& target, const BaseImage& image);

/// False if the two commits are certain to have the same targets. For a change of source code and prose alone, no file
/// is read.
bool may_change_targets(const GitRepository& repository, const std::string& base, const std::string& head,
                        const Config& config, const Cache* cache);

}  // namespace abibot
