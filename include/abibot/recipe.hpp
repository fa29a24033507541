#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "abibot/pin.hpp"

// A build as ordered steps on top of its base image. A `prefix` is the absolute folder of a virtual environment; an
// empty one stands for the Python that the base image, or a system package, puts on the PATH.

namespace abibot {

enum class Installer { pip, uv };

/// One command that resolves and installs Python packages, such as `pip install` or `uv sync`.
struct Install {
  Installer installer = Installer::pip;
  std::string prefix;
  /// Requirements, constraints, overrides (`PinRole::patch`) and lock entries, with includes followed and projects
  /// expanded. Each has the index options and the `--no-deps` that are in force for it, wherever they were set.
  std::vector<Pin> pins;

  /// `--upgrade`, and `--upgrade-strategy eager`.
  bool upgrade = false;
  bool eager = false;
  /// `--force-reinstall`, `--ignore-installed` or `--reinstall`.
  bool reinstall = false;
  /// The normalised names of `--upgrade-package` and `--reinstall-package`.
  std::vector<std::string> upgrade_packages;
  std::vector<std::string> reinstall_packages;
  /// Removes every distribution that it does not ask for, as `uv sync` and `uv pip sync` do.
  bool exact = false;
  /// Nothing is resolved: the lock entries among `pins` are all that it installs. Otherwise they are preferences.
  bool locked = false;
  /// No command is seen to install these declared requirements, so they only stand in for an image that is unread.
  bool stands_in = false;

  bool operator==(const Install&) const = default;
  void serialize(auto& archive) {
    archive(installer, prefix, pins, upgrade, eager, reinstall, upgrade_packages, reinstall_packages, exact, locked,
            stands_in);
  }
};

struct Uninstall {
  std::string prefix;
  /// Normalised.
  std::vector<std::string> names;

  bool operator==(const Uninstall&) const = default;
  void serialize(auto& archive) { archive(prefix, names); }
};

/// Makes an empty virtual environment.
struct CreateEnvironment {
  std::string prefix;
  /// `3.12`; empty if it takes the Python of the empty prefix.
  std::string python;
  /// It also sees the distributions of the empty prefix.
  bool system_site_packages = false;

  bool operator==(const CreateEnvironment&) const = default;
  void serialize(auto& archive) { archive(prefix, python, system_site_packages); }
};

/// `apt-get install` and its relatives. Their files are not read, so they may supply any library.
struct AddSystemPackages {
  /// As written, with a version if there is one.
  std::vector<std::string> names;

  bool operator==(const AddSystemPackages&) const = default;
  void serialize(auto& archive) { archive(names); }
};

/// Files that come from another stage or image and were not read. They may supply any library.
struct CopyFiles {
  /// The image that they come from, or on which their stage is built; empty if that is unknown.
  std::string image;
  std::string source;
  std::string destination;
  /// The stage runs commands, so the files may have been compiled on that image.
  bool built = false;

  bool operator==(const CopyFiles&) const = default;
  void serialize(auto& archive) { archive(image, source, destination, built); }
};

/// A package that the recipe compiles. It fits what is installed at that moment.
struct BuildFromSource {
  std::string prefix;
  /// The normalised distribution name; empty if it is unknown or no Python package.
  std::string name;
  /// The repository and ref, the archive or the folder that it is built from.
  std::string source;
  std::string revision;
  /// The build sees what is installed, as with `--no-build-isolation` or `setup.py install`.
  bool uses_installed = false;

  bool operator==(const BuildFromSource&) const = default;
  void serialize(auto& archive) { archive(prefix, name, source, revision, uses_installed); }
};

/// A step that may install packages or libraries, of which abibot cannot tell which.
struct Opaque {
  /// The command, with known values filled in. The step has changed if this has.
  std::string text;
  /// Report prose: what is unknown about it.
  std::string reason;
  /// One of abibot's limits is the reason.
  bool past_limit = false;

  bool operator==(const Opaque&) const = default;
  void serialize(auto& archive) { archive(text, reason, past_limit); }
};

/// A line that the installer is certain to refuse, such as a malformed requirement or a `-r` whose file is gone.
struct RefusedLine {
  /// What it is about: a normalised distribution name or a file. It goes into the finding's id.
  std::string subject;
  /// Report prose.
  std::string reason;

  bool operator==(const RefusedLine&) const = default;
  void serialize(auto& archive) { archive(subject, reason); }
};

struct Step {
  std::variant<Install, Uninstall, CreateEnvironment, AddSystemPackages, CopyFiles, BuildFromSource, Opaque,
               RefusedLine>
      action;
  Location location;

  bool operator==(const Step&) const = default;
  void serialize(auto& archive) { archive(action, location); }
};

/// One source of a `COPY --from`, with what is known of the stage that it comes from.
struct StageCopy {
  enum class Kind {
    files,
    /// A virtual environment, or a folder of what the stage's own Python has installed.
    environment,
    wheels,
  };

  Kind kind = Kind::files;
  /// The image on which that stage is built.
  Pin image;
  std::string source;
  std::string destination;
  Location location;
  /// Of an environment: the Python that filled it, unless the image decides that.
  std::string python;
  /// The stage runs commands, so its files may differ from its image's.
  bool changed = false;
  /// The stage compiles something, and nothing says that it links statically or against musl.
  bool compiled = false;

  bool operator==(const StageCopy&) const = default;
  void serialize(auto& archive) { archive(kind, image, source, destination, location, python, changed, compiled); }
};

struct Recipe {
  /// Set if the base image's reference holds an unknown value: the reference with the known values filled in.
  std::optional<Pin> unknown_base;
  std::vector<Step> steps;
  /// The environment whose Python the finished build runs.
  std::string prefix;
  /// What the build changes of the variables and files through which a base image can steer its installs, in order,
  /// such as `PIP_CONSTRAINT=`. With it, two recipes that are equal without their image are equal on it too.
  std::vector<std::string> overrides;
  std::vector<StageCopy> copies;
  /// Of the variables that a rule asks about, those that the build sets for what it runs.
  std::map<std::string, std::string> variables;

  bool operator==(const Recipe&) const = default;
  void serialize(auto& archive) { archive(unknown_base, steps, prefix, overrides, copies, variables); }
};

/// What the steps of a build inherit from an image that was read.
struct BaseImage {
  std::map<std::string, std::string> env;
  /// `3.12`; empty if it has none.
  std::string python;
  /// The virtual or conda environment that holds that Python; empty if there is none. It is the empty prefix.
  std::string prefix;
  /// The installers' configuration files and the constraints files that it holds, by absolute path.
  std::map<std::string, std::string> files;

  void serialize(auto& archive) { archive(env, python, prefix, files); }
};

}  // namespace abibot
