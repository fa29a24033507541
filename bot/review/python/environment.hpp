#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "abibot/target.hpp"
#include "bot/review/image/runtime.hpp"
#include "bot/sources/python/python_source.hpp"
#include "bot/version/requirement.hpp"

namespace abibot {

/// A distribution that ends up in a target.
struct Installed {
  enum class Origin {
    image,       ///< Read from the image.
    stated,      ///< The configuration says that the image ships it.
    pin,         ///< A pin asks for it, or for its library.
    dependency,  ///< Another distribution asks for it.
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
  /// The wheel, unless it was read from the image or none was found.
  std::optional<ReleaseFile> file;
  /// Set for what was read from the image. Use `package_of` for any origin.
  std::shared_ptr<const Package> preinstalled;
  /// Why its files are unknown or its version is in doubt, without its name; empty if neither is so.
  std::string problem;

  /// `name version`, or what is asked for.
  std::string label() const { return version.empty() ? name + specifier : name + " " + version; }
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

/// A target after its installs. It holds what was installed, not whether that works.
struct Environment {
  Target target;
  Runtime runtime;
  Interpreter interpreter;
  /// By normalised name.
  std::map<std::string, Installed> distributions;
  std::vector<Replacement> replacements;
  /// The distributions that have a `problem`: one item for each cause.
  std::vector<Unchecked> unchecked;

  /// Null if there is no such distribution.
  const Installed* find(const std::string& name) const;
  /// The wheel of a catalogue library that the target runs: the one for its CUDA major, else the plain one, else null.
  const Installed* wheel_of(const Library& library) const;
};

/// The target's Python (its own, else its image's, else 3.12), platform and glibc.
Interpreter interpreter_of(const Target& target, const Runtime& runtime);

/// Installs the target's wheel pins on top of what the image holds, step by step, as pip would. It reads indexes and
/// metadata, and no binary. Never throws for a source that is out of reach or broken: what is asked for is then
/// recorded without a version.
Environment install(const PythonSource& python, const Target& target, const Runtime& runtime);

/// One item for each `problem` among the distributions, which it names in their order.
std::vector<Unchecked> unread_wheels(const std::vector<const Installed*>& distributions);

/// The distribution's files; null if no wheel was found. Throws Error if the wheel is unreadable.
std::shared_ptr<const Package> package_of(const PythonSource& python, const Installed& distribution);

}  // namespace abibot
