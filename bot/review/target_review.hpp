#pragma once

#include <vector>

#include "abibot/report.hpp"
#include "bot/review/image/runtime.hpp"
#include "bot/review/moves.hpp"
#include "bot/review/sdk/stack.hpp"
#include "bot/sources/oci/image_source.hpp"

namespace abibot {

/// The sources of one review, which remember what they read for every target.
struct Readers {
  explicit Readers(const Sources& sources) : config(sources.config), python(sources), images(sources), sdks(sources) {}

  const Config& config;
  PythonSource python;
  ImageSource images;
  SdkFacts sdks;
};

/// The commits under review.
struct Project {
  Checkout base;
  Checkout head;
  /// The head's targets, affected or not.
  std::vector<Target> targets;
};

/// The binding and skew findings of one library in one environment, without fixes.
Report check_stack(const Readers& readers, const Stack& stack, const Environment& environment);

/// What a change breaks and mends in one target: its image, its wheels, and each library whose pins move.
Report review_target(const Readers& readers, const Project& project, const TargetChange& change, Layers layers);

/// What can be said of pins that belong to no target.
Report review_loose(const Readers& readers, const Project& project, const TargetChange& loose);

}  // namespace abibot
