#pragma once

#include <set>
#include <string>
#include <string_view>

namespace abibot {

/// The features with all that they turn on, by the `[features]` of a crate's Cargo.toml. Throws Error if that is
/// malformed.
std::set<std::string> with_implied_features(std::string_view manifest, const std::set<std::string>& features);

}  // namespace abibot
