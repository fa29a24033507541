#pragma once

#include <optional>
#include <vector>

#include "bot/solve/move.hpp"
#include "bot/solve/updates/survey.hpp"

namespace abibot {

/// Checks the targets that the moves touch, with the moved versions in place of their own. A move that changes nothing
/// asks whether that pin fits as it is. Nothing if a move is of no pin among `tracks`.
///
/// The errors are what stands in the way of the update. That is every new error and CUDA mismatch, an old error to
/// which a moved pin is party, and an SDK and a wheel of which the newer breaks the ABI of the older, even where no
/// code is known to use what changed. What leaves only a gap in the verdict, such as one unread header, is among the
/// `remarks` and not unchecked.
std::optional<Judgement> try_update(const Readers& readers, const Snapshot& snapshot, const std::vector<Track>& tracks,
                                    const Moves& moves);

/// The tracks that a move changes.
std::vector<const Track*> tracks_of(const std::vector<Track>& tracks, const Move& move);

}  // namespace abibot
