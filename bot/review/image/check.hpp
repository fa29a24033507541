#pragma once

#include <vector>

#include "abibot/package.hpp"
#include "abibot/report.hpp"
#include "abibot/target.hpp"
#include "analyzers/wheel/system.hpp"
#include "bot/config/config.hpp"
#include "bot/review/image/runtime.hpp"

namespace abibot {

/// Where the target's packages get loaded: the image's tree and search paths, with the project's own LD_LIBRARY_PATH,
/// the catalogue and the GPUs. Unless the image is read, the target's CUDA libraries are taken as present.
System runtime_system(const Config& config, const Target& target, const Runtime& runtime);

/// Says which digest was read, or lists the image as unchecked. In one that was read, it looks for the libraries that
/// are opened by bare name and for second copies of the catalogue's libraries. `packages` is the final environment.
Report check_runtime(const Config& config, const Target& target, const Runtime& runtime,
                     const std::vector<Package>& packages);

}  // namespace abibot
