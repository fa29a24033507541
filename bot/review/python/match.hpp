#pragma once

#include <string>
#include <vector>

#include "abibot/package.hpp"
#include "analyzers/wheel/system.hpp"
#include "bot/review/python/fit.hpp"

namespace abibot {

struct MatchRequest {
  std::vector<Package> consumers;
  /// Whatever else is installed beside them.
  std::vector<Package> providers;
  System system;
  /// The distribution to try, with a specifier if not all of its releases are wanted.
  std::string against;
  /// Where these are empty, the consumers' tags and binaries decide.
  std::string python;
  std::string platform;
  bool pre = false;
};

struct MatchedRelease {
  Release release;
  Fit fit;
};

struct Match {
  /// Normalised.
  std::string name;
  /// Newest first.
  std::vector<MatchedRelease> releases;
  std::vector<std::string> looked_in;
  /// The sources that did not answer.
  std::vector<Unchecked> unchecked;
  /// The outcome in a sentence or two of report prose.
  std::string summary;
};

/// Tries each release as the provider of the consumers' libraries. A library that no release has blocks none.
/// Throws a usage Error if `against` is malformed, or if the consumers have no binary.
Match match_releases(const PythonSource& python, const MatchRequest& request);

}  // namespace abibot
