#pragma once

#include <string>
#include <vector>

#include "abibot/package.hpp"
#include "abibot/pin.hpp"
#include "abibot/report.hpp"
#include "bot/rules/layout/stated_build.hpp"
#include "bot/sources/python/python_source.hpp"
#include "bot/sources/sources.hpp"

// `layout-mismatch` for packages. As in the loader's findings, `subject` is the consumer, `related` the provider and
// `object` a path within the consumer; `targets` and `location` are left to the caller. Neither function throws for a
// bad package or source, and both are safe for several threads.

namespace abibot {

/// What the consumer says of its build, read with the catalogue's labels for the provider.
StatedBuild stated_build(const Config& config, const Package& consumer, const std::string& provider);

/// Holds the consumer's binaries to the headers of `providers`, given the packages that it was built with. Each of
/// those is compared with the first provider that has the same library.
Report check_layout(const Sources& sources, const Package& consumer, const std::vector<Package>& providers,
                    const std::vector<Package>& built_with);

/// Where to look for the release that a consumer was built with.
struct BuildSearch {
  IndexOptions index;
  Interpreter interpreter;
  /// Where the consumer's metadata and name do not say, takes a release on which its symbols resolve. That opens
  /// several releases, and gives warnings only.
  bool infer = true;
  /// When the consumer was uploaded, as in `ReleaseFile::uploaded`; empty if it is not known.
  std::string uploaded;
};

/// The same for one provider that is a Python distribution, whose release at the time of the build is worked out and
/// fetched. It costs nothing if the consumer links none of the provider's libraries or was built with that very
/// version.
Report check_layout(const PythonSource& python, const Package& consumer, const Package& provider,
                    const BuildSearch& search);

}  // namespace abibot
