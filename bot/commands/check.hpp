#pragma once

#include <filesystem>
#include <string>

#include "abibot/report.hpp"
#include "bot/sources/git.hpp"
#include "bot/sources/sources.hpp"

// `abibot check`: whether what is installed works, with no change to compare. The report lists the installs.

namespace abibot {

/// What a commit ships. `only_target` is a target, a group or a glob; empty means all. Throws a usage Error if it
/// matches nothing.
Report check_repository(const Sources& sources, const GitRepository& repository, const std::string& commit,
                        const std::string& only_target);

/// A virtual environment or conda prefix of this machine. Throws a usage Error if the folder is none.
Report check_prefix(const Sources& sources, const std::filesystem::path& prefix);

/// An image, from its registry. `platform` is `x86_64` or `aarch64`.
Report check_image(const Sources& sources, const std::string& reference, const std::string& platform);

}  // namespace abibot
