#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abibot/report.hpp"

namespace abibot {

struct MatchedRelease {
  std::string version;
  std::string filename;
  /// Nothing if it could not be checked.
  std::optional<bool> fits;
  /// Report prose.
  std::string reason;
};

/// Which releases of a distribution fit a consumer.
struct MatchReport {
  /// Normalised.
  std::string name;
  /// The outcome in a sentence or two of report prose.
  std::string summary;
  /// Newest first.
  std::vector<MatchedRelease> releases;
  std::vector<std::string> looked_in;
  /// The sources that did not answer.
  std::vector<Unchecked> unchecked;
};

}  // namespace abibot
