#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abibot/repository_pins.hpp"
#include "abibot/stale_report.hpp"
#include "bot/environment/environment.hpp"
#include "bot/environment/readers.hpp"

namespace abibot {

struct Candidate : DatedRelease {
  /// Equal for the SDK, the crate and the wheel of one release.
  std::optional<PythonVersion> version;
};

/// A native pin: one thing to update, however many targets and lock files hold it.
struct Track {
  Pin pin;
  /// Null outside the catalogue.
  const Library* library = nullptr;
  std::vector<Location> locations;
  /// The targets that it applies to, as they are installed.
  std::vector<const Environment*> users;
  Candidate current;
  /// Newest first.
  std::vector<Candidate> newer;
  /// Why it is not known which releases are newer; empty if it is.
  std::string unlisted;
};

struct Survey {
  std::vector<Track> tracks;
  std::vector<StaleNotice> notices;
  std::vector<Unchecked> unchecked;
};

/// Finds the native pins of the targets, and the SDK and crate pins outside them, and asks their sources for releases.
/// The environments must outlive the result.
Survey survey_pins(const Readers& readers, const Checkout& project, const RepositoryPins& pins,
                   const std::vector<const Environment*>& environments);

}  // namespace abibot
