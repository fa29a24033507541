#pragma once

#include <set>
#include <vector>

#include "abibot/report.hpp"
#include "abibot/target.hpp"

namespace abibot {

/// What a commit pins, and what it ships.
struct RepositoryPins {
  /// Every pin once, in the order of their locations, whether or not a target has it. Of crates only the catalogued
  /// ones are here, and in targets.
  std::vector<Pin> pins;
  /// In the order of their names. A crate pin is in a target as its requirements, lock entries and patches. Wheel pins
  /// whose markers rule them out stay in. A library's wheel is already the one for the target's CUDA major.
  std::vector<Target> targets;
  /// What could not be read. `what` is `file` or `file:line`, and the targets are empty.
  std::vector<Unchecked> problems;
  /// `lock-mismatch`, each with all of its targets, which may be none.
  std::vector<Finding> findings;
  /// The targets that the configuration ignores. They are never checked, and only account for their own lines.
  std::vector<Target> ignored;
  /// The uncatalogued crates that may link a native library, going by their names and what they are built with.
  std::vector<Pin> linking_crates;

  /// The pins that no target has, not even as its image.
  std::vector<Pin> outside_targets() const {
    std::set<Location> used;
    for (const auto* list : {&targets, &ignored}) {
      for (const Target& target : *list) {
        if (target.image) used.insert(target.image->location);
        for (const Pin& pin : target.pins) used.insert(pin.location);
      }
    }
    std::vector<Pin> outside = pins;
    std::erase_if(outside, [&](const Pin& pin) { return used.contains(pin.location); });
    return outside;
  }
};

}  // namespace abibot
