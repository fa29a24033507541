#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "abibot/target.hpp"
#include "bot/config/config.hpp"
#include "bot/review/image/runtime.hpp"

namespace abibot {

/// A command that runs a line of shell in the target's image, through `docker run`, or plainly if it has no image.
std::string shell_command(const Target& target, const std::string& script);

/// A catalogue library, or else a distribution, that a change moves for a target.
struct MovedLibrary {
  std::string name;
  /// The version of its wheel that the report takes the target to run; empty if it takes none.
  std::string version;
};

/// The commands that confirm or refute what the report says of a target's image: `pip show` while the image is not
/// read; once it is, that with an import and a bare `dlopen`, for what it holds; and the configuration's templates.
std::vector<Verification> runtime_commands(const Config& config, const Target& target, const Runtime& runtime,
                                           const std::vector<MovedLibrary>& moved);

}  // namespace abibot
