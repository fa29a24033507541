#pragma once

#include <span>
#include <string>
#include <vector>

#include "abibot/target.hpp"
#include "bot/formats/parsed_files.hpp"

// From a build to its steps. Nothing is run: a Dockerfile and the scripts that it calls are interpreted over the values
// that are known, on a model of the files that the build sees. What may install something and cannot be worked out
// becomes an Opaque step. What goes wrong becomes a problem, and nothing here throws.

namespace abibot {

inline constexpr std::size_t kStageLimit = 1000;
inline constexpr std::size_t kStepLimit = 2000;
inline constexpr int kIncludeDepthLimit = 32;

struct Interpretation {
  /// Without a name, and without crates.
  Target target;
  std::vector<Problem> problems;
  /// The files of the repository that it installs from: requirements and constraints files, and those of projects.
  std::vector<std::string> installed_files;
};

struct Surroundings {
  /// All that the project builds. A `$` in a tag stands for an unknown part.
  std::span<const Build> builds;
  /// The base image if it was read, and its reference.
  const BaseImage* image = nullptr;
  std::string reference;
};

Interpretation recipe_of(const Build& build, ParsedFiles& files, const Surroundings& surroundings = {});

/// An install that no command states: of requirements files, or of a project with its lock file.
struct FileInstall {
  std::vector<std::string> requirements;
  std::vector<std::string> constraints;
  /// Any of the project's files.
  std::string project;
  std::vector<std::string> extras;
  std::vector<std::string> groups;
  /// Leaves out the lock file, and the dependencies of other local projects.
  bool declared_only = false;
  std::string platform = "x86_64";
  std::string python;
  /// Stands for the text of the first requirements file, as the pip part of a conda environment does.
  std::optional<PlacedText> text;
};

Interpretation recipe_of(const FileInstall& install, ParsedFiles& files);

/// The folder in which most of what a Dockerfile copies is found: its own, or one above it.
std::string guess_context(const std::string& dockerfile, ParsedFiles& files);

/// What any stage of a Dockerfile pins with its defaults, images included.
std::vector<Pin> pins_in_dockerfile(const std::string& path, ParsedFiles& files);
/// What a script assigns to the variables that the catalogue names. Throws Error.
std::vector<Pin> pins_in_script(const std::string& path, ParsedFiles& files);

/// Numbers the installs, and appends their pins to the target's.
void list_installed_pins(Target& target);

/// The Python that the finished build runs; empty if the repository does not say.
std::string python_of(const Target& target);
/// The Python nearest to the default that `requires-python` allows; empty if it allows the default.
std::string python_for(std::string_view requires_python);
/// Whether a lock file's entry is a release that the requirement accepts.
bool entry_meets(const Pin& entry, const Pin& requirement);
/// uv's overrides in the place of every requirement on their packages.
std::vector<Pin> with_overrides_applied(std::vector<Pin> pins);

}  // namespace abibot
