#pragma once

#include <memory>
#include <string>
#include <vector>

#include "abibot/package.hpp"

namespace abibot {

/// What one binary of a consumer takes from a provider.
struct Linkage {
  std::string object;
  std::string machine;
  /// Those of its needed libraries that the provider holds.
  std::vector<std::string> libraries;
  /// Its imports that they define.
  std::vector<std::string> imports;
};

/// One for each binary that takes a symbol from the provider. A file that cannot be read is passed over, since the
/// loader check names it.
std::vector<Linkage> linkages(const Package& consumer, const Package& provider);

/// Whether the package has a file of that name where libraries are kept.
bool holds_library(const Package& package, const std::string& name);

}  // namespace abibot
