#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/review/python/environment.hpp"
#include "bot/version/marker.hpp"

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

/// The specifiers of all, joined by commas.
std::string specifier_of(const std::vector<Demand>& demands);

/// Whether the distribution meets the specifier; without a version, whether it may.
bool meets(const Installed& distribution, const std::string& specifier);

/// Whether a marker holds for the interpreter. A malformed one does not.
bool applies(const std::string& marker, const Interpreter& interpreter, const std::vector<std::string>& extras = {});

/// All that the distribution declares, whatever the markers; nothing if its files are unknown. Throws Error.
std::vector<Requirement> declared_requirements(const PythonSource& python, const Installed& distribution);

/// What the sources offer for the demands on one name.
struct Offer {
  /// What is known before a release is chosen. If there is none, `problem` says why.
  Installed wanted;
  /// In pip's order of preference.
  std::vector<Release> releases;
  /// Every source answered and one knows the name, so that asking for another version could help.
  bool settled = false;
};

/// At least one of the demands asks. Never throws.
Offer offer_for(const PythonSource& python, const Interpreter& interpreter, const std::vector<Demand>& demands);

/// The distribution at one of the offer's releases.
Installed installed_from(const Offer& offer, const Release& release, const std::vector<Demand>& demands);

}  // namespace abibot
