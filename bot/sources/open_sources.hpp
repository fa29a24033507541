#pragma once

#include <string>

#include "bot/sources/git.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// The sources for work on a repository, with its configuration as of `commit`. A broken one throws a usage Error.
/// The public hosts that the files of `commit` name may be contacted, so it must not be a pull request's.
Sources open_sources(const Settings& settings, const GitRepository& repository, const std::string& commit);

}  // namespace abibot
