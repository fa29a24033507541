#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "bot/environment/demands.hpp"

// Chooses the releases that one `pip install` or `uv pip install` chooses.
//
// Requires: an install whose pins all apply to the environment's interpreter.
// Method: a depth-first search over names in the installer's order, on a stack of its own. From a conflict it jumps
// back to the latest choice among its causes. What is installed comes first, unless the install upgrades or reinstalls
// it. Guarantees: it ends within the limits below, and every name that is asked for gets a choice. Where the installer
// would give up, the requirement that cannot hold is ignored and the search starts again, so that the rest can be
// checked.

namespace abibot {

/// The most distributions that one command installs, and the most choices that are taken back in one search.
inline constexpr std::size_t kDistributionLimit = 2000;
inline constexpr std::size_t kBacktrackLimit = 1000;

struct Choice {
  Installed installed;
  /// All of its requirements, whatever their markers.
  std::vector<Requirement> declared;
  /// It was in the environment before.
  bool kept = false;
  /// Every source answered, and none has a release for it.
  bool unobtainable = false;
};

struct Resolution {
  enum class Outcome {
    solved,
    impossible,  ///< No set of releases meets every requirement.
    undecided,   ///< None of those that could be seen does.
    abandoned,   ///< The search stopped at `kBacktrackLimit`.
  };

  Outcome outcome = Outcome::solved;
  std::map<std::string, Choice> choices;
  /// The requirements that the choices were made under.
  Demands demands;
};

/// `install` must outlive the result. Throws a `limit` Error past `kDistributionLimit`.
Resolution resolve(const PythonSource& python, const Environment& environment, const Install& install);

}  // namespace abibot
