#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace abibot {

/// What a PEP 508 marker can ask about. The rest is fixed: CPython on Linux.
struct MarkerEnvironment {
  /// `3.12` or `3.12.4`.
  std::string python = "3.12";
  /// The machine: `x86_64` or `aarch64`.
  std::string platform = "x86_64";
  /// The extras that were asked for. One for which the marker holds is enough.
  std::vector<std::string> extras;
};

inline constexpr int kMarkerDepthLimit = 100;

/// An empty marker holds. Throws Error if it is malformed.
bool marker_holds(std::string_view marker, const MarkerEnvironment& environment);

}  // namespace abibot
