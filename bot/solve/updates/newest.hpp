#pragma once

#include <cstddef>
#include <vector>

#include "bot/compare/snapshot.hpp"
#include "bot/solve/updates/survey.hpp"

namespace abibot {

/// Of a pin's newer releases no more than this many are tried: half of them the newest, and half the nearest.
inline constexpr std::size_t kReleasesTried = 24;
/// Trying an image means downloading it.
inline constexpr std::size_t kImagesTried = 4;

/// The solver's goal `newest`: how far the track's pin can move, alone and together with others of `tracks`, each with
/// its patch. Adds what could not be tried to `unchecked`. Never throws.
StalePin newest_update(const Readers& readers, const Snapshot& snapshot, const std::vector<Track>& tracks,
                       const Track& track, std::vector<Unchecked>& unchecked);

}  // namespace abibot
