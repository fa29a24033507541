#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bot/recipe/stage.hpp"

// Python projects, workspaces and lock files, as they lie on a build's disk.

namespace abibot {

/// The parts of a project that are installed.
struct ProjectParts {
  std::vector<std::string> extras;
  std::vector<std::string> groups;
  /// The project's own dependencies, which `--only-group` leaves out.
  bool dependencies = true;
};

/// The folder and those above it, nearest first.
std::vector<std::string> folders_up_from(const std::string& folder);

/// What the project files of a folder say together.
FilePins read_project(const Invocation& call, const std::string& folder);

/// The root of the workspace that the folder is a member of; else the folder.
std::string workspace_root(const Invocation& call, const std::string& folder);
/// The folders of a workspace's projects by their names, the root's included.
std::map<std::string, std::string> workspace_members(const Invocation& call, const std::string& root);

/// The uv.toml or `tool.uv` that uv finds from the folder.
std::optional<UvSettings> nearest_uv_settings(const Invocation& call, const std::string& folder);

/// The parts with the extras that those name on the project itself, and the groups that those include.
ProjectParts with_included_parts(const FilePins& project, ProjectParts parts);

/// The pin once for each of `tool.uv.sources` that applies. A path is made absolute.
std::vector<Pin> with_sources(const Invocation& call, const Pin& pin, const std::string& folder, const UvSettings& uv,
                              const ProjectParts& parts);

}  // namespace abibot
