#pragma once

#include <string>
#include <vector>

#include "bot/recipe/stage.hpp"

namespace abibot {

/// One COPY, ADD or bind mount. Its sources are as they are written, and may have wildcards.
struct CopyRequest {
  std::vector<std::string> sources;
  std::string destination;
  Location location;
  /// `--parents`: each source keeps its folders.
  bool parents = false;
};

/// From the build's context, which `context` has at its root.
void copy_from_context(BuildSession& session, BuildStage& stage, const Disk& context, const CopyRequest& request);

/// From another stage. The environments among the files bring their installs along.
void copy_from_stage(BuildSession& session, BuildStage& stage, const BuildStage& from, const CopyRequest& request);

/// Takes over what holds for every build that needs the other stage: its sources, and the lines that fail it.
void depend_on_stage(BuildStage& stage, const BuildStage& from);

}  // namespace abibot
