#pragma once

#include <set>
#include <string>

#include "abibot/report.hpp"
#include "bot/review/python/environment.hpp"

namespace abibot {

/// What a change can affect. Use one value for base and head, apart from `fixes`.
struct WheelScope {
  /// Normalised names: those whose pins moved, and `moved_between` the two environments.
  std::set<std::string> moved;
  /// The image, CUDA version, Python or platform moved, which bears on every distribution.
  bool everything = false;
  /// Searches the indexes for releases that work, and adds verification commands. For the head.
  bool fixes = false;
};

/// The distributions that only one side has, or that differ in version or file.
std::set<std::string> moved_between(const Environment& base, const Environment& head);

/// The loader, CUDA, GPU, tag, layout and `pin-replaced` findings of one target: for each moved distribution, and for
/// every native one that can use a moved one's libraries, whether or not its own pin moved. The report includes the
/// environment's unchecked items. Never throws for a bad wheel or source.
Report check_wheels(const PythonSource& python, const Environment& environment, const WheelScope& scope);

}  // namespace abibot
