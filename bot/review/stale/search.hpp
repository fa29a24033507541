#pragma once

#include <cstddef>
#include <vector>

#include "bot/review/stale/survey.hpp"

namespace abibot {

/// Of a pin's newer releases no more than this many are tried: half of them the newest, and half the nearest.
inline constexpr std::size_t kReleasesTried = 24;
/// Trying an image means downloading it.
inline constexpr std::size_t kImagesTried = 4;

/// How far the track's pin can move, alone and together with others of `tracks`. Adds what could not be tried to
/// `unchecked`. Never throws.
StalePin search_updates(const Readers& readers, const Project& project, const std::vector<Track>& tracks,
                        const Track& track, std::vector<Unchecked>& unchecked);

}  // namespace abibot
