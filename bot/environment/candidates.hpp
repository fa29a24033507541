#pragma once

#include <string>
#include <vector>

#include "bot/environment/environment.hpp"

namespace abibot {

/// A pin's or a distribution's requirement on one name.
struct Demand {
  Requirement requirement;
  /// The pin that it is, or whose dependencies lead to it.
  const Pin* pin = nullptr;
  /// The distribution that asks; empty for a pin.
  std::string by;
  /// The distributions without whose chosen versions it would not be made.
  std::vector<std::string> causes;

  /// Whether it installs the distribution, as against only limiting its version.
  bool asks() const { return !by.empty() || pin->role == PinRole::requirement; }
};

Demand demand_of(const Pin& pin);

/// Each of their clauses once, joined by commas.
std::string joined_specifiers(const std::vector<std::string>& specifiers);
std::string specifier_of(const std::vector<Demand>& demands);

/// All that the distribution declares, whatever the markers; nothing if its files are unknown. Throws Error.
std::vector<Requirement> declared_requirements(const PythonSource& python, const Installed& distribution);

/// What the sources offer for the demands on one name.
struct Candidates {
  /// What is known before a release is chosen. If there is none, `problem` says why.
  Installed wanted;
  /// In the installer's order of preference.
  std::vector<Release> releases;
  /// Every source answered, and nothing that is only guessed hides a release.
  bool complete = false;
  /// Some source has the project.
  bool listed = false;
};

/// At least one of the demands asks. Never throws.
Candidates candidates_for(const PythonSource& python, const Environment& environment, Installer installer,
                          const std::vector<Demand>& demands);

/// The distribution at one of the candidates' releases.
Installed installed_from(const Candidates& candidates, const Release& release, const std::vector<Demand>& demands);

}  // namespace abibot
