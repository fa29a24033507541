#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/review/python/environment.hpp"

namespace abibot {

/// A distribution that has to change its version.
struct Move {
  std::string name;
  std::string from;
  std::string to;
};

/// Whether one release works with the rest.
struct Fit {
  /// Nothing if it could not be checked.
  std::optional<bool> fits;
  /// Report prose: what blocks it, why it is unchecked, or what was found to hold.
  std::string reason;
  /// The distribution that blocks it, if one does.
  std::string blocker;
  /// It fits, but types that cross to it changed layout. A release without that is preferred.
  bool warnings = false;
  /// It fits only if these move with it.
  std::vector<Move> companions;
  /// The distributions that were loaded against it.
  std::vector<std::string> users;
};

/// The releases that an installed distribution could move to, from where it was looked for: newest first, with yanked
/// ones and pre-releases, and without those whose local label names another device than its own (`+cu130`).
ReleaseList releases_of(const PythonSource& python, const Environment& environment, const std::string& name);

/// Whether the environment still works with `name` at `release`: its requirements and the others' on it hold, its
/// binaries resolve, and so do those of every extension that uses it. Where the catalogue or a requirement ties another
/// distribution to it, that one is moved along. A problem that does not involve `name` blocks nothing. Never throws.
Fit fit_of(const PythonSource& python, const Environment& environment, const std::string& name, const Release& release);

}  // namespace abibot
