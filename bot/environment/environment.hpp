#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "abibot/target.hpp"
#include "analyzers/wheel/system.hpp"
#include "bot/environment/runtime.hpp"
#include "bot/sources/python/python_source.hpp"
#include "bot/sources/sdk/upstream.hpp"
#include "bot/version/requirement.hpp"

namespace abibot {

using Names = std::set<std::string>;

/// A distribution that ends up in an environment.
struct Installed {
  enum class Origin {
    image,       ///< Read from the image.
    stated,      ///< The configuration says that the image ships it.
    given,       ///< It lies in a local prefix, or the command line names it.
    pin,         ///< A pin asks for it.
    dependency,  ///< Another distribution asks for it.
    built,       ///< The recipe compiles it, so its files are unknown.
  };

  /// Normalised.
  std::string name;
  /// Empty if no source offers a release. `specifier` then says what is asked for.
  std::string version;
  /// Every requirement, constraint and lock entry that led to it, joined by commas; empty allows any version.
  std::string specifier;
  Origin origin = Origin::pin;
  /// A sentence for a finding's evidence: which file this is, where it came from and why it was chosen.
  std::string evidence;
  /// The pin that names it, else the one whose dependencies lead to it, else the image.
  std::optional<Pin> pin;
  /// The distribution whose requirement brought it in; empty unless the origin is `dependency`.
  std::string required_by;
  /// Its own requirements, as far as they apply to the target and to the extras that were asked for.
  std::vector<Requirement> requirements;
  /// Where it was looked for.
  IndexOptions index;
  /// The wheel that an index offers for it.
  std::optional<ReleaseFile> file;
  /// Set for what was read from an image or given. Use `package_of` for any origin.
  std::shared_ptr<const Package> package;
  /// Why its files are unknown, without its name. Beside a `file`, why an installer might take another.
  std::optional<Error> problem;
  /// Of two distributions with a file at one path, that of the later step is the one on the disk.
  std::size_t step = 0;
  /// It lies in the system's site-packages, which this virtual environment sees.
  bool inherited = false;

  /// `name version`, or what is asked for.
  std::string label() const { return version.empty() ? name + specifier : name + " " + version; }
  bool is_pinned() const { return pin && pin->kind == PinKind::wheel && pin->name == name; }
};

/// A version that another distribution's requirement excludes.
struct Replacement {
  Installed before;
  /// The distribution that asks, and its requirement.
  std::string by;
  std::string specifier;
  /// Both are asked for by one command, which therefore fails. The environment then keeps `before`.
  bool refused = false;
};

/// A step that is certain to fail.
struct FailedStep {
  enum class Reason { refused_line, no_release, conflict };

  Reason reason = Reason::refused_line;
  /// A distribution, or the subject of a refused line.
  std::string subject;
  /// The distributions whose requirements lead to the failure.
  std::vector<std::string> dependents;
  Location location;
  /// Report prose: what is asked for, and why that cannot be had.
  std::string asked;
  std::string detail;
};

/// A package that the recipe compiled while `provider` was installed, which a later step then replaced.
struct OutdatedBuild {
  /// The package's name, else what it is built from.
  std::string built;
  Location location;
  Installed provider;
};

/// The binaries that a `COPY --from` takes from an image, at the paths that they get.
struct CopiedBinaries {
  StageCopy copy;
  /// Null if that image was not read.
  std::shared_ptr<const Package> files;
  std::optional<Unchecked> gap;

  /// `files` are all the binaries that it brings.
  bool is_known() const { return files && !copy.changed; }
};

/// One Python environment and the system around it. It holds what is installed, not whether that works.
struct Environment {
  /// Without a name unless it comes from a repository, whose commit is `project`.
  Target target;
  std::optional<Checkout> project;
  Runtime runtime;
  std::shared_ptr<const System> system;
  /// The system's tree holds these too.
  std::vector<CopiedBinaries> copied;

  /// As in a Recipe.
  std::string prefix;
  Interpreter interpreter;
  /// Nothing states the Python version, so the default is taken.
  bool python_guessed = false;
  /// Where wheels are installed.
  std::string site_folder = Package().root;

  /// By normalised name. A second copy that the command line gives has a key of its own.
  std::map<std::string, Installed> distributions;
  /// What the command line says that the distributions were built with.
  std::vector<Package> built_with;

  std::vector<Replacement> replacements;
  std::vector<OutdatedBuild> outdated_builds;
  std::vector<FailedStep> failures;
  /// Installs whose outcome is not known, such as one that is past a limit.
  std::vector<Unchecked> unchecked;

  /// Null if there is no such distribution.
  const Installed* find(const std::string& name) const;
  /// The wheel of a catalogue library that the target runs: the one for its CUDA major, else one that holds the code
  /// for another, else the plain one, else null.
  const Installed* wheel_of(const Library& library) const;
  /// What the distributions require, directly or not.
  Names dependencies_of(const Names& names) const;
};

/// A target's Python environments. The first is the one that it runs.
using Environments = std::vector<Environment>;

/// A distribution whose files are at hand.
Installed installed_package(std::shared_ptr<const Package> package, Installed::Origin origin,
                            const Interpreter& interpreter);

/// The distribution's files; null if no wheel was found. Throws Error if the wheel is unreadable.
std::shared_ptr<const Package> package_of(const PythonSource& python, const Installed& distribution);

/// Whether a distribution is catalogued or holds ELF files; nothing if its files are unknown. Never throws.
std::optional<bool> is_native(const PythonSource& python, const Installed& distribution);

/// Whether a marker holds for the interpreter. A malformed one does not.
bool applies(const std::string& marker, const Interpreter& interpreter, const std::vector<std::string>& extras = {});

/// Whether the distribution meets the specifier; without a version, whether it may.
bool meets(const Installed& distribution, const std::string& specifier);

}  // namespace abibot
