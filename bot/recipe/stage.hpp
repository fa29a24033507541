#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "abibot/target.hpp"
#include "bot/formats/parsed_files.hpp"
#include "bot/recipe/shell/shell.hpp"

// The state of a build while it is interpreted.

namespace abibot {

inline constexpr std::size_t kLongestOpaqueText = 8192;

/// What one command asks an installer for.
struct Requested {
  std::vector<Pin> pins;
  /// The options that its requirements files hold.
  std::vector<InstallerOption> options;
  /// What it builds from source, and the lines that it refuses.
  std::vector<Step> steps;
  /// The pins of those sources.
  std::vector<Pin> sources;
  /// What could not be worked out.
  std::vector<Opaque> unknown;
};

/// What stands behind an artifact of the disk.
struct BuildArtifact {
  enum class Kind : std::uint8_t { download, checkout, wheels };

  Kind kind = Kind::download;
  PlacedText url;
  PlacedText revision;
  /// For wheels that were built or downloaded: what installing them amounts to.
  Requested contents;
};

struct VirtualEnvironment {
  std::string python;
  /// Otherwise `pip` on the PATH is that of the system.
  bool has_pip = true;
};

/// What a build says of the Python of the empty prefix.
struct SystemPython {
  /// A command names it, or makes it the default.
  std::string chosen;
  /// From the name of a system package such as `python3.11`.
  std::string packaged;
  /// The distribution's own `python3` is installed.
  bool from_distribution = false;
  /// The last that `uv python install` has fetched, which uv prefers.
  std::string managed;
  /// There is one, whichever it is.
  bool present = false;
};

/// What the commands of a stage show of how its files are made.
struct StageToolchain {
  bool compiles = false;
  /// Statically, or against musl.
  bool links_statically = false;
  /// Its environments may hold an interpreter of their own, as those of conda do.
  bool brings_python = false;
};

struct HeldStep {
  /// The same in every stage that holds the step.
  std::size_t id = 0;
  Step step;
  /// The environment that it bears on, if it is about one.
  std::optional<std::string> prefix;
};

struct BuildStage {
  Disk disk;
  ShellVariables variables;
  /// The variables that ENV sets, which an ARG cannot change.
  std::set<std::string, std::less<>> fixed;
  std::string folder = "/";
  std::string home = "/root";

  std::optional<Pin> image;
  std::optional<Pin> unknown_base;
  std::string built_on;
  /// Null unless the stage's image was read.
  const BaseImage* base = nullptr;

  std::vector<HeldStep> steps;
  std::map<std::string, VirtualEnvironment> environments;
  SystemPython python;
  /// The pins of sources that are built, and of installs that may not run.
  std::vector<Pin> pins;
  /// The pins of the variables that the catalogue names.
  std::vector<Pin> named;
  std::optional<std::vector<std::string>> ldconfig;
  std::vector<std::string> overrides;
  /// As in a Target, of this stage and those that it takes files from.
  CargoUse cargo;
  std::vector<Pin> archives;
  bool runs_commands = false;
  StageToolchain toolchain;
  std::vector<StageCopy> copies;
  /// Its ONBUILD instructions.
  std::vector<const DockerInstruction*> deferred;
};

/// What all stages of a build share.
struct BuildSession {
  ParsedFiles& files;
  std::string platform;
  std::vector<BuildArtifact> artifacts;
  /// The address that was last fetched into a pipe.
  PlacedText piped_url;
  std::size_t step_count = 0;
  std::int64_t budget = kShellCommandLimit * 100;
  std::vector<Problem> problems;
  std::set<std::string> installed_files;
};

/// One command of a build, and all that it can change.
struct Invocation {
  BuildSession& session;
  BuildStage& stage;
  Shell& shell;
  const ShellCommand& command;

  /// The program's name, without its folder.
  std::string_view program() const;
  /// The command as an Opaque step shows it.
  std::string text() const;
  /// A variable's value if it is set and known; else empty.
  std::string variable(std::string_view name) const;

  void add(decltype(Step::action) action, std::optional<std::string> prefix = std::nullopt) const;
  void add_opaque(const std::string& reason, std::optional<std::string> prefix = std::nullopt) const;

  /// A file of the disk as the format reads it; null if its text is unknown.
  std::shared_ptr<const FilePins> read(const std::string& path, const FileFormat& format) const;
  /// Null unless the path is, or lies in, an artifact of that kind.
  const BuildArtifact* artifact_at(const std::string& path, BuildArtifact::Kind kind) const;
};

/// Throws Error past the limit.
void add_step(BuildSession& session, BuildStage& stage, Step step, std::optional<std::string> prefix = std::nullopt);
void add_artifact(BuildSession& session, Disk& disk, const std::string& path, BuildArtifact artifact);

/// The target that the stage is, when it is the last.
Target target_of(const BuildStage& stage, const Config& config);

}  // namespace abibot
