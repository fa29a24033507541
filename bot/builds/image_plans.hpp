#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "bot/builds/plans.hpp"

namespace abibot {

inline constexpr std::size_t kImageBuildLimit = 500;

struct ImagePlans : TargetPlans {
  /// The files of the repository that the targets install from.
  std::set<std::string> installed_files;
};

/// The targets that are builds of Dockerfiles. A file's builds are those of the configuration, else those that the
/// repository states, else the one with its defaults. `is_taken` names the files that belong to other targets.
/// With `only_native`, the repository's own count only if they are stated and pin a library of the catalogue.
ImagePlans plan_images(ParsedFiles& files, std::vector<Build> stated,
                       const std::function<bool(const std::string&)>& is_taken, bool only_native,
                       std::vector<Problem>& problems);

}  // namespace abibot
