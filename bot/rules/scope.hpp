#pragma once

#include <vector>

#include "bot/environment/environment.hpp"

namespace abibot {

/// The part of an environment that a question is about, by normalised names. A review uses one value for both sides.
struct Scope {
  /// The distributions and crates whose pins moved.
  Names pinned;
  /// The distributions that only one side has or that differ in version or file. All of them if the image, CUDA
  /// version, Python or platform moved.
  Names moved;
  /// The distributions to load: the moved ones, and those whose binaries need a library of one.
  Names affected;
  /// Libraries move, so whatever was not read may be built on them.
  bool open_ended = false;
  /// The ground that all packages stand on moved, or nothing is compared.
  bool whole = false;
  /// The image's own libraries are in question too.
  bool image = false;
  /// What is copied from other stages is in question.
  bool copies = false;
  /// The file names of the libraries that the change removes, and of those that it only takes off the loader's path.
  Names removed_libraries;
  Names hidden_libraries;
  /// The catalogue entries whose SDK, crates and wheel are held to each other, and the names of those whose SDK moved.
  std::vector<const Library*> libraries;
  Names moved_sdks;
  /// Only what keeps a binary from loading or running: no CUDA, GPU, tag or duplicate rule.
  bool loading_only = false;
};

/// Everything in the environment.
Scope whole_scope(const Config& config, const Environment& environment);

}  // namespace abibot
