#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/pin.hpp"
#include "bot/config/config.hpp"
#include "bot/pins/projects.hpp"

// A file format is one reader and one line in formats.cpp. Readers run in the parsing child, one file at a time; what
// spans files (includes, workspaces, targets) is put together afterwards.

namespace abibot {

struct PinFile {
  /// From the repository's root.
  std::string path;
  /// Without a byte order mark. Lines may end in CRLF.
  std::string_view text;
};

/// A requirements file that `-r` or `-c` names.
struct Include {
  /// As written. From a script or Dockerfile it may be a path in the image: the file of the repository that shares the
  /// longest ending with it is then taken, and it is no problem if there is none.
  std::string path;
  Location location;
  bool constraint = false;
  /// These pass on to the file's pins.
  IndexOptions index;
  bool no_deps = false;
  int step = 0;

  void serialize(auto& archive) { archive(path, location, constraint, index, no_deps, step); }
};

/// A part of a file that could not be read.
struct Problem {
  Location location;
  std::string cause;

  auto operator<=>(const Problem&) const = default;
  void serialize(auto& archive) { archive(location, cause); }
};

/// Pins that apply together, and what their file says of the place where they are installed.
struct PinGroup {
  /// `Pin::library` may be left empty; it is filled in from the catalogue.
  std::vector<Pin> pins;
  /// The image that ships. Images that only build stages use go among `FilePins::listed`.
  std::optional<Pin> image;
  /// Where the file states it.
  std::string python;
  /// The folders of a Dockerfile's final `LD_LIBRARY_PATH`, with `$LD_LIBRARY_PATH` where the image's own go.
  std::vector<std::string> library_path;
  /// As `Target::ldconfig`.
  std::optional<std::vector<std::string>> ldconfig;

  void serialize(auto& archive) { archive(pins, image, python, library_path, ldconfig); }
};

/// A named part of a file: a target of a context.yaml, or an extra of a Python project.
struct Section : PinGroup {
  std::string name;
  /// Where a context.yaml states it. Otherwise it is guessed from the image's tag, index URLs and local labels.
  std::string cuda;

  void serialize(auto& archive) {
    PinGroup::serialize(archive);
    archive(name, cuda);
  }
};

/// What one file says. The PinGroup is what holds for the whole file.
struct FilePins : PinGroup {
  /// Pins that belong to no target, such as those of a build stage that does not ship.
  std::vector<Pin> listed;
  std::vector<Section> sections;
  std::vector<Include> includes;
  /// A requirements file's options. They hold for all that is installed together with it.
  IndexOptions index;
  std::optional<CargoManifest> cargo;
  std::optional<PythonProject> project;
  /// A lock file's packages that the repository builds itself. The others are `pins`.
  std::vector<LockedProject> locked_projects;
  /// For each commit in a Cargo.lock, the rev, tag or branch that it was resolved from.
  std::map<std::string, std::string> git_requests;
  /// Each costs only its own pin. A reader throws Error when nothing of the file can be read.
  std::vector<Problem> problems;

  void serialize(auto& archive) {
    PinGroup::serialize(archive);
    archive(listed, sections, includes, index, cargo, project, locked_projects, git_requests, problems);
  }
};

/// The pin that a key, ARG or variable makes if the catalogue lists its name, in any letter case, under `refs` or
/// `wheel_refs`, or if it is `COMPANION_version`. Nothing for other names, and for an empty or unresolved value.
/// `location` is where `value` starts.
std::optional<Pin> variable_pin(std::string_view name, std::string_view value, const Location& location,
                                const Config& config);

/// The pin for `repository[:tag][@digest]`, which starts at `location`. A digest wins over a tag. Nothing for an empty
/// or unresolved reference.
std::optional<Pin> image_pin(std::string_view reference, const Location& location);

/// Whether a value still holds a variable, a command substitution or a template expression.
bool is_unresolved(std::string_view value);

/// Runs one step of a reader. An Error that it throws becomes a problem at `location`.
void attempt(FilePins& file, const Location& location, const std::function<void()>& step);

FilePins read_cargo_lock(const PinFile& file, const Config& config);
FilePins read_cargo_manifest(const PinFile& file, const Config& config);
FilePins read_context(const PinFile& file, const Config& config);
FilePins read_pyproject(const PinFile& file, const Config& config);
FilePins read_requirements(const PinFile& file, const Config& config);
FilePins read_uv_lock(const PinFile& file, const Config& config);
FilePins read_dockerfile(const PinFile& file, const Config& config);
FilePins read_shell_script(const PinFile& file, const Config& config);

}  // namespace abibot
