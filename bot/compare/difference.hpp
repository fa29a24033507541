#pragma once

#include "bot/environment/readers.hpp"
#include "bot/rules/scope.hpp"

namespace abibot {

/// How the native parts of one environment differ between base and head.
struct NativeDifference {
  /// What to check on both sides.
  Scope scope;
  /// The distributions that differ and are native, or may be.
  Names distributions;
  /// An SDK, crate or wheel of the scope's libraries moves. Otherwise those are checked only as a routine.
  bool libraries_moved = false;
  /// The image, the Python, the CUDA version or the platform is another.
  bool image_moved = false;
  bool platform_moved = false;
  /// What the loader finds may differ though no package does: the search path changed, or the system packages.
  bool surroundings_moved = false;
  /// Other files are copied between stages, or they are made on another image.
  bool copies_moved = false;
  /// An install fails, or compiles too early, on one side alone.
  bool steps_fare_otherwise = false;

  /// Whether there is something to report even if no finding comes or goes.
  bool moves_native_parts() const { return !distributions.empty() || libraries_moved || image_moved || platform_moved; }
  bool empty() const {
    return !moves_native_parts() && scope.libraries.empty() && !surroundings_moved && !copies_moved &&
           !steps_fare_otherwise;
  }
};

/// `is_main` says that the target runs this environment, so that its image, SDKs and crates count with it.
NativeDifference native_difference(const Readers& readers, const Environment& base, const Environment& head,
                                   bool is_main);

}  // namespace abibot
