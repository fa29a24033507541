#pragma once

#include <string>
#include <vector>

#include "bot/recipe/requirements.hpp"

namespace abibot {

/// An install of projects by their lock file, as `uv sync` and `poetry install` make.
struct ProjectSync {
  std::vector<std::string> folders;
  ProjectParts parts;
  /// The projects themselves are built, and not only their dependencies installed.
  bool builds_projects = true;
  /// The lock file is taken as it is, even if it no longer meets the project.
  bool frozen = false;
  /// Normalised names that are left out.
  std::vector<std::string> skipped;
};

/// What the sync asks for. Sets `install.locked` if a lock file decides.
Requested request_sync(const Invocation& call, const InstallerSettings& settings, const ProjectSync& sync,
                       Install& install);

/// The projects and parts that the options of `uv sync` select, from a project's folder.
ProjectSync uv_selection(const Invocation& call, const std::vector<InstallerOption>& options,
                         const std::string& folder);

}  // namespace abibot
