#pragma once

#include <string>

#include "abibot/match_report.hpp"
#include "bot/environment/environment.hpp"
#include "bot/environment/readers.hpp"

namespace abibot {

struct ReleaseChoice {
  /// The distribution to try, with a specifier if not all of its releases are wanted.
  std::string against;
  /// If it is empty, the consumers' tags decide.
  std::string python;
  bool pre = false;
};

/// The solver's goal `enumerate`: checks the consumers with each release in the environment, without its dependencies.
/// A library that no release has blocks none. Throws an Error if `against` or `python` is malformed, or if the
/// consumers have no binary.
MatchReport enumerate_releases(const Readers& readers, const Environment& environment, const Names& consumers,
                               const ReleaseChoice& choice);

}  // namespace abibot
