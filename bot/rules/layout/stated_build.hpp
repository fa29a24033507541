#pragma once

#include <string>
#include <vector>

#include "abibot/package.hpp"
#include "bot/version/specifier.hpp"

namespace abibot {

/// What a wheel says of the release of another distribution that it was built with.
struct StatedBuild {
  /// The release meets one of these. There are several if a label such as `210` can be read in several ways.
  std::vector<Specifier> readings;
  /// It is narrowed down to one minor series.
  bool known = false;
  /// A sentence that says where it is stated; empty unless it is known.
  std::string evidence;

  bool allows(const PythonVersion& version) const;
};

/// From the local label of the consumer's version, as in `1.0+cu12acme2.8`, else from its requirement on `provider`.
/// `labels` are further words for the provider in a label.
StatedBuild stated_build(const Package& consumer, const std::string& provider, const std::vector<std::string>& labels);

}  // namespace abibot
