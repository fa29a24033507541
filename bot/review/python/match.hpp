#pragma once

#include <string>
#include <vector>

#include "abibot/match_report.hpp"
#include "abibot/package.hpp"
#include "analyzers/wheel/system.hpp"
#include "bot/sources/python/python_source.hpp"

namespace abibot {

struct ReleaseChoice {
  /// The distribution to try, with a specifier if not all of its releases are wanted.
  std::string against;
  /// If it is empty, the consumers' tags decide.
  std::string python;
  bool pre = false;
};

struct MatchRequest {
  std::vector<Package> consumers;
  /// Whatever else is installed beside them.
  std::vector<Package> providers;
  System system;
  ReleaseChoice choice;
};

/// Tries each release as the provider of the consumers' libraries. A library that no release has blocks none.
/// Throws an Error if `against` or `python` is malformed, or if the consumers have no binary.
MatchReport match_releases(const PythonSource& python, const MatchRequest& request);

}  // namespace abibot
