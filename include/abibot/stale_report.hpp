#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "abibot/report.hpp"

namespace abibot {

struct DatedRelease {
  /// A tag or a version; empty if it is not known.
  std::string label;
  /// In seconds since 1970; 0 if its source does not say.
  std::int64_t time = 0;
};

/// An edit that is part of a joint update.
struct PinUpdate {
  PinKind kind = PinKind::wheel;
  std::string name;
  std::vector<Location> locations;
  std::string from;
  std::string to;

  auto operator<=>(const PinUpdate&) const = default;
};

/// One native pin, and how far it could move.
struct StalePin {
  PinKind kind = PinKind::wheel;
  std::string name;
  /// The catalogue library, else the name.
  std::string subject;
  /// Every place that has to change with it, the lock files last. Never empty.
  std::vector<Location> locations;
  std::vector<std::string> targets;

  DatedRelease current;
  DatedRelease latest;
  /// The number of newer releases, without yanked ones and pre-releases.
  std::size_t behind = 0;
  /// The newest release, the current one included, that fits while every other pin stays. Empty if none is known to.
  std::string latest_compatible;
  /// What that verdict does not cover, such as a header that could not be read, as noun phrases of report prose.
  std::vector<std::string> gaps;
  /// Why a newer release than that may still fit, or why there are no releases to compare with. Report prose.
  std::string open_question;
  /// The oldest release past `latest_compatible` that does not fit, in which targets, and why in report prose.
  std::string blocked;
  std::vector<std::string> blocked_in;
  std::string blocker;
  /// The newest update past `latest_compatible` that works if other pins move too. It includes this pin's own edit.
  std::vector<PinUpdate> together;
  std::vector<std::string> together_gaps;
  /// The patches of `latest_compatible` and of `together`, where a review of the edited files found no error.
  std::optional<Plan> plan;
  std::optional<Plan> together_plan;

  bool moves_alone() const { return !latest_compatible.empty() && latest_compatible != current.label; }
};

/// Something that is wrong with the pins as they are.
struct StaleNotice {
  enum class Kind { yanked, floating, expired_waiver };

  Kind kind = Kind::yanked;
  Location location;
  /// Report prose.
  std::string message;
};

/// The plain value that the weekly issue and `abibot stale` are drawn from.
struct StaleReport {
  std::string commit;
  /// When it was made, in seconds since 1970.
  std::int64_t time = 0;
  /// By subject, then kind, then location. Those that are up to date are here too.
  std::vector<StalePin> pins;
  std::vector<StaleNotice> notices;
  /// What `abibot check` finds in the commit, all that was not checked, and the targets.
  Report standing;

  /// False if every pin is up to date and in order, and was checked.
  bool has_news() const {
    for (const StalePin& pin : pins) {
      if (pin.behind > 0) return true;
    }
    return !notices.empty() || !standing.findings.empty() || !standing.unchecked.empty();
  }
};

}  // namespace abibot
