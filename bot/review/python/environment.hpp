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
  /// The wheel, unless it comes with the image or none was found.
  std::optional<ReleaseFile> file;
  /// Set for what was read from the image. Use `package_of` for any origin.
  std::shared_ptr<const Package> preinstalled;
};

/// An installed version that another distribution's requirement pushed out.
struct Replacement {
  Installed before;
  /// The distribution that asks, and its requirement.
  std::string by;
  std::string requirement;
};

/// A target after its installs. It holds what was installed, not whether that works.
struct Environment {
  Target target;
  Runtime runtime;
  Interpreter interpreter;
  /// By normalised name.
  std::map<std::string, Installed> distributions;
  std::vector<Replacement> replacements;
  /// What could not be listed or read: one item for each cause, with the distributions that it kept out.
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
/// recorded without a version, a catalogued library's also under its wheel for the target's CUDA major.
Environment install(const PythonSource& python, const Target& target, const Runtime& runtime);

/// The distribution's files; null if it is only stated or no wheel was found. Throws Error if the wheel is unreadable.
std::shared_ptr<const Package> package_of(const PythonSource& python, const Installed& distribution);

/// Whether a pin brings native code.
struct Nativeness {
  enum class Answer { native, pure, unknown };
  Answer answer = Answer::unknown;
  /// Why it is unknown.
  std::string reason;
};

/// Native if the pin is catalogued or the wheel that it selects holds ELF files. A catalogued pin costs nothing, and
/// a wheel for any platform one index page. Never throws.
Nativeness nativeness(const PythonSource& python, const Target& target, const Pin& pin);

}  // namespace abibot
