#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bot/builds/stated/machine.hpp"
#include "bot/builds/stated/reading.hpp"

// A format is one file that defines a test of paths and a reader, and one row in stated.cpp. A reader gives its builds
// to a Machine, and may throw Error.

namespace abibot::stated {

bool is_workflow(std::string_view path);
void read_workflow(Reading& reading, const std::string& path);
/// A reusable workflow that none here calls, with its inputs' defaults.
void read_uncalled_workflow(Reading& reading, const std::string& path);

/// GitLab, Buildkite, CircleCI, Azure Pipelines and others that hold shell commands in YAML.
bool is_pipeline(std::string_view path);
void read_pipeline(Reading& reading, const std::string& path);

bool is_makefile(std::string_view path);
void read_makefile(Reading& reading, const std::string& path);
/// `make` with these arguments.
void run_make(Machine& machine, const Invocation& call, const std::vector<PlacedText>& arguments);

bool is_script(std::string_view path);
/// One that builds only through another script or a Makefile, and one that holds a build command.
void read_calling_script(Reading& reading, const std::string& path);
void read_building_script(Reading& reading, const std::string& path);

/// What `docker buildx bake` or `docker compose build` is asked for.
struct Selection {
  /// Absolute, as written; empty for the tool's default names.
  std::vector<std::string> files;
  /// Empty for the tool's default.
  std::vector<std::string> targets;
  /// Bake's `--set`: `PATTERN.KEY=VALUE`.
  std::vector<PlacedText> overrides;
  /// Compose's `--build-arg`, as a map, and `--env-file`.
  Value args;
  std::string env_file;
  bool push = false;
};

bool is_bake_file(std::string_view path);
void read_bake_file(Reading& reading, const std::string& path);
void run_bake(Machine& machine, const Invocation& call, const Selection& selection);

bool is_compose_file(std::string_view path);
void read_compose_file(Reading& reading, const std::string& path);
void run_compose(Machine& machine, const Invocation& call, const Selection& selection);

/// A command of Docker, Podman, Buildah or Kaniko.
bool is_container_command(const std::vector<PlacedText>& words);
void run_container_tool(Machine& machine, const Invocation& call, const std::vector<PlacedText>& words);

}  // namespace abibot::stated
