#pragma once

#include <set>
#include <string>

#include "abibot/report.hpp"
#include "bot/review/python/environment.hpp"

namespace abibot {

/// What a change can affect, by normalised names. Use one value for base and head, apart from `fixes`.
struct WheelScope {
  /// The distributions whose pins moved.
  std::set<std::string> pinned;
  /// Those, and the ones that only one side has or that differ in version or file. All of them if the image, CUDA
  /// version, Python or platform moved.
  std::set<std::string> moved;
  /// The moved ones, and every one whose binaries need a library that a moved one has on either side.
  std::set<std::string> affected;
  /// A moved one has libraries or is unknown, so that any distribution that is unknown may be affected.
  bool open_ended = false;
  /// Searches the indexes for releases that work, and adds verification commands. For the head.
  bool fixes = false;
};

WheelScope wheel_scope(const PythonSource& python, const Environment& base, const Environment& head,
                       const std::set<std::string>& pinned);

/// The loader, CUDA, GPU, tag, layout and `pin-replaced` findings of one target, and what could not be read of the
/// distributions that bear on them. Never throws for a bad wheel or source.
Report check_wheels(const PythonSource& python, const Environment& environment, const WheelScope& scope);

}  // namespace abibot
