#pragma once

#include <map>
#include <string>
#include <vector>

#include "bot/review/stale/survey.hpp"

namespace abibot {

/// The pins that move together, each with the release that it moves to.
using PinMoves = std::map<const Track*, const Candidate*>;

struct Trial {
  /// From best to worst.
  enum class Result { fits, unknown, blocked };

  Result result = Result::fits;
  /// Report prose: what blocks it, or why that is not known.
  std::string reason;
  /// The kinds of the library's pins that do not fit each other.
  std::vector<PinKind> parties;
  /// It fits only if these pinned wheels move too.
  std::vector<PinUpdate> companions;
  /// As in StalePin.
  std::vector<std::string> gaps;
};

/// Whether the target still works after the plan's moves, which are all of one library or one other pin.
///
/// An error blocks a move, and so does an SDK and a wheel of which the newer breaks the ABI of the older, even where no
/// code is known to use what changed. A fault that the moved pins have no part in blocks nothing. Never throws.
Trial try_plan(const Readers& readers, const Project& project, const Environment& user, const PinMoves& plan);

}  // namespace abibot
