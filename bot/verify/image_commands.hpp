#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "abibot/target.hpp"
#include "bot/config/config.hpp"
#include "bot/environment/runtime.hpp"

namespace abibot {

/// The options of `docker run` that give the base image the loader's path of the project's Dockerfile.
std::vector<std::string> loader_options(const Target& target, const Runtime& runtime);

/// Whether one of the package's binaries needs libcuda.so.1, which only the host's driver has.
bool needs_driver(const Package& package);

/// A catalogue library, or else a distribution, that a change moves for a target.
struct MovedLibrary {
  std::string name;
  /// The version of its wheel that the report takes the target to run; empty if it takes none.
  std::string version;
  /// The ref of the SDK that the target builds against; empty if there is none.
  std::string sdk_ref;
};

/// The commands that confirm or refute what the report says of a target's image: `pip show` while the image is not
/// read; once it is, that with an import and a bare `dlopen`, for what it holds; and the configuration's templates.
std::vector<Verification> runtime_commands(const Config& config, const Target& target, const Runtime& runtime,
                                           const std::vector<MovedLibrary>& moved);

}  // namespace abibot
