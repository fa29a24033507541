#pragma once

#include <set>
#include <string>
#include <string_view>

namespace abibot {

struct CrateFeatures {
  /// Those that were asked for, with all that they turn on.
  std::set<std::string> on;
  std::set<std::string> off;
};

/// By the `[features]` of a crate's Cargo.toml. Throws Error if that is malformed.
CrateFeatures resolve_features(std::string_view manifest, const std::set<std::string>& asked);

}  // namespace abibot
