#pragma once

#include <string>
#include <vector>

#include "bot/compare/snapshot.hpp"

namespace abibot {

/// A target on both sides of a change.
struct TargetPair {
  /// Null if the target is new.
  const Target* base = nullptr;
  const Target* head = nullptr;
};

/// The head's targets that are built otherwise than in the base, each with its predecessor, which may have another
/// name.
std::vector<TargetPair> changed_targets(const Snapshot& base, const Snapshot& head, const Config& config);

/// Whether two targets have the same base and steps, wherever those are written.
bool same_recipe(const Target& a, const Target& b);
/// Whether both copy the same paths from stages on the same images.
bool same_copies(const Target& a, const Target& b);

/// The pins that `others` has no equal of.
std::vector<Pin> pins_only_in(const std::vector<Pin>& pins, const std::vector<Pin>& others);

/// The catalogue library of a pin, else its name.
const std::string& subject_of(const Pin& pin);

}  // namespace abibot
