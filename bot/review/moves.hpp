#pragma once

#include <set>
#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "bot/builds/repository.hpp"
#include "bot/sources/python/python_source.hpp"

namespace abibot {

/// A target on both sides of a change.
struct TargetChange {
  /// Without pins if the target is new. Both sides have the head's name.
  Target base;
  Target head;
  /// The native pins that only one side has, apart from the image.
  std::vector<Pin> moved;
  /// The image is another one, or the project changes its loader's path.
  bool image_moved = false;

  /// No pin moves, so there is something to say only if a finding comes or goes.
  bool only_path_changed() const;
  /// False if all that moves are SDKs and crates of libraries that abibot would not know in an image or a wheel.
  bool concerns_runtime(const Config& config) const;
};

struct Moves {
  /// The targets of which a native pin moves.
  std::vector<TargetChange> targets;
  /// Catalogued SDK and crate pins that move in no target, as a target without a name.
  TargetChange loose;
  /// Moved wheels of which it is not known whether they are native.
  std::vector<Unchecked> unchecked;

  bool empty() const { return targets.empty() && loose.moved.empty() && unchecked.empty(); }
};

/// The catalogue library of a pin, else its name.
const std::string& subject_of(const Pin& pin);

/// Pairs the targets, a renamed variant with the one that it replaces, and finds the native pins that differ. A pin
/// that the head lacks because its file is malformed has not moved.
Moves find_moves(const PythonSource& python, const RepositoryPins& base, const RepositoryPins& head);

}  // namespace abibot
