#pragma once

#include <string_view>
#include <vector>

#include "abibot/build.hpp"
#include "bot/formats/files.hpp"
#include "bot/formats/reader.hpp"

namespace abibot {

struct StatedBuilds {
  /// Each once, in the order of their locations. Every `file` exists.
  std::vector<Build> builds;
  std::vector<Problem> problems;

  void serialize(auto& archive) { archive(builds, problems); }
};

/// The builds of Dockerfiles that the repository's workflows, pipelines, Makefiles, scripts, bake files and compose
/// files state. Nothing is run. A file that CI is seen to use counts as CI uses it; any other counts with its defaults.
/// A malformed file costs only its own builds.
StatedBuilds stated_builds(const Files& files);

/// Whether `stated_builds` looks at a file of this name without another file leading there.
bool may_state_builds(std::string_view path);

}  // namespace abibot
