#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bot/solve/move.hpp"

namespace abibot {

/// The most releases of one distribution, and of one SDK or crate, that are options for one error.
inline constexpr std::size_t kWheelOptionLimit = 24;
inline constexpr std::size_t kSdkOptionLimit = 6;

/// From most to least welcome.
enum class Preference {
  forward,  ///< Keeps what the change set out to do, and moves something else ahead.
  nearest,  ///< Another release of what the change moves, or an older one of something else.
  revert,
  pair,  ///< Two distributions at once, of which neither helps alone.
};

/// Moves that may mend an error.
struct Proposal {
  Moves moves;
  Preference preference = Preference::forward;
};

struct Options {
  /// The likeliest first.
  std::vector<Proposal> list;
  /// For each distribution, crate or SDK, a sentence on where its releases were looked for.
  std::vector<std::string> searched;
};

/// Where an error stands, and where the search began.
struct Situation {
  const Finding& error;
  const Environment& environment;
  /// The same environment before the change and before any move; null where there is none.
  const Environment* base = nullptr;
  const Environment* start = nullptr;

  /// Whether the change itself moves that pin.
  bool is_intended(PinKind kind, const std::string& name) const;
};

/// Never throws: a source that fails gives no option, and a sentence.
Options options_for(const Readers& readers, const Situation& situation);

/// A list that is newest first, by the distance from the place before `older`: from either side in turn.
template <class Item>
std::vector<Item> outwards_from(const std::vector<Item>& items, typename std::vector<Item>::const_iterator older,
                                bool newer_leads) {
  std::vector<Item> ordered;
  auto newer = older;
  for (bool up = newer_leads; ordered.size() < items.size(); up = !up) {
    if (up && newer != items.begin()) ordered.push_back(*--newer);
    if (!up && older != items.end()) ordered.push_back(*older++);
  }
  return ordered;
}

/// The two halves of `options_for`.
void add_wheel_options(Options& options, const Readers& readers, const Situation& situation);
void add_sdk_options(Options& options, const Readers& readers, const Situation& situation);

/// The releases that an installed distribution could move to, from where it was looked for: newest first, with yanked
/// ones and pre-releases, and without those whose local label names another device than its own (`+cu130`).
ReleaseList releases_of(const PythonSource& python, const Environment& environment, const std::string& name);

}  // namespace abibot
