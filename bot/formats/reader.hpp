#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/pin.hpp"
#include "abibot/unchecked.hpp"
#include "bot/config/config.hpp"
#include "bot/formats/projects.hpp"

// A file format is one reader and one line in formats.cpp. Readers run in the parsing child, one file at a time; what
// spans files (includes, workspaces, targets) is put together afterwards.

namespace abibot {

struct PinFile {
  /// From the repository's root.
  std::string path;
  /// Without a byte order mark. Lines may end in CRLF.
  std::string_view text;
};

/// A part of a file that could not be read.
struct Problem {
  Location location;
  std::string cause;
  Unchecked::Kind kind = Unchecked::Kind::malformed;
  /// Set if an installer is certain to refuse the line: the distribution or the file that it is about.
  std::string refused;

  auto operator<=>(const Problem&) const = default;
  void serialize(auto& archive) { archive(location, cause, kind, refused); }
};

/// Pins that apply together.
struct PinGroup {
  /// `Pin::library` may be left empty; it is filled in from the catalogue. A Python requirement on a folder or a file
  /// has its `path` as written.
  std::vector<Pin> pins;
  /// In the order in which they are written. `--requirement` and `--constraint` name files, seen from this one.
  std::vector<InstallerOption> options;
};

/// A named part of a file: a variant of a context.yaml, or an extra or a dependency group of a Python project.
struct Section : PinGroup {
  std::string name;
  /// What a context.yaml states of a variant.
  std::optional<Pin> image;
  std::string python;
  std::string cuda;
  /// The other groups that a dependency group includes.
  std::vector<std::string> included;
};

/// An environment of conda or pixi.
struct CondaEnvironment {
  /// Empty for the file's only or default one.
  std::string name;
  /// Each as `name` and its constraint. Their contents are not read.
  std::vector<PlacedText> packages;
  /// What is installed from Python's indexes, as the text of a requirements file.
  PlacedText pip;
  std::string python;
  std::string cuda;
};

/// What one file says. The PinGroup is what holds for the whole file.
struct FilePins : PinGroup {
  /// Pins that belong to no target, such as a project's build requirements.
  std::vector<Pin> listed;
  std::vector<Section> sections;
  std::vector<Section> groups;
  /// Requirements that hold a variable, as they are written.
  std::vector<PlacedText> unresolved;
  std::optional<CargoManifest> cargo;
  std::vector<LockedProject> locked_projects;
  std::vector<LockedCrate> locked_crates;
  /// For each commit in a Cargo.lock, the rev, tag or branch that it was resolved from.
  std::map<std::string, std::string> git_requests;
  std::optional<PythonProject> project;
  std::optional<UvSettings> uv;
  std::optional<PythonLock> lock;
  std::vector<CondaEnvironment> conda;
  /// Each costs only its own pin. A reader throws Error when nothing of the file can be read.
  std::vector<Problem> problems;
};

/// Calls `visit` for each pin that the file holds, wherever in it.
void for_each_pin(FilePins& file, const std::function<void(Pin&)>& visit);

/// Fills in `Pin::library`.
void name_library(Pin& pin, const Config& config);

/// The pin that a key, ARG or variable makes if the catalogue lists its name, in any letter case, under `refs` or
/// `wheel_refs`, or if it is `COMPANION_version`. Nothing for other names, and for an empty or unresolved value.
/// `location` is where `value` starts.
std::optional<Pin> variable_pin(std::string_view name, std::string_view value, const Location& location,
                                const Config& config);
/// The same for an expanded value. One that is put together from pieces has no column, as no edit could move it.
std::optional<Pin> variable_pin(std::string_view name, const PlacedText& value, const Config& config);

/// The pin for `repository[:tag][@digest]`, which starts at `location`. A digest wins over a tag. Nothing for an empty
/// or unresolved reference.
std::optional<Pin> image_pin(std::string_view reference, const Location& location);

/// Whether a value still holds a variable, a command substitution or a template expression.
bool is_unresolved(std::string_view value);

/// Runs one step of a reader. An Error that it throws becomes a problem at `location`.
void attempt(FilePins& file, const Location& location, const std::function<void()>& step);

FilePins read_cargo_lock(const PinFile& file, const Config& config);
FilePins read_cargo_manifest(const PinFile& file, const Config& config);
FilePins read_conda_environment(const PinFile& file, const Config& config);
FilePins read_context(const PinFile& file, const Config& config);
FilePins read_pdm_lock(const PinFile& file, const Config& config);
FilePins read_pipfile(const PinFile& file, const Config& config);
FilePins read_pipfile_lock(const PinFile& file, const Config& config);
FilePins read_pixi(const PinFile& file, const Config& config);
FilePins read_poetry_lock(const PinFile& file, const Config& config);
FilePins read_pylock(const PinFile& file, const Config& config);
FilePins read_pyproject(const PinFile& file, const Config& config);
FilePins read_requirements(const PinFile& file, const Config& config);
FilePins read_setup_cfg(const PinFile& file, const Config& config);
FilePins read_setup_py(const PinFile& file, const Config& config);
FilePins read_uv_lock(const PinFile& file, const Config& config);
FilePins read_uv_toml(const PinFile& file, const Config& config);

}  // namespace abibot
