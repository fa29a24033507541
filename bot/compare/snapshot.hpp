#pragma once

#include <string>
#include <vector>

#include "abibot/repository_pins.hpp"
#include "bot/compare/what_if.hpp"
#include "bot/environment/environment.hpp"
#include "bot/environment/readers.hpp"

namespace abibot {

/// A commit with its targets, and the versions to try in place of its own.
struct Snapshot {
  Checkout checkout;
  RepositoryPins pins;
  std::vector<WhatIf> what_ifs;
  /// Those for packages that no target pins.
  std::vector<WhatIf> additions;
  /// The commit that it changes; empty outside a review.
  std::string base;

  /// The target with the versions that are tried.
  Target tried(Target target, const Config& config) const;
};

Snapshot take_snapshot(const Sources& sources, const GitRepository& repository, const std::string& commit);
Snapshot take_base_snapshot(const Sources& sources, const GitRepository& repository, const std::string& base);

/// Throws a usage Error if the what-if names nothing that a target pins or could install.
void try_version(Snapshot& snapshot, const WhatIf& what_if, const Config& config);

/// Keeps the targets that a name, a group or a glob means. Throws a usage Error if there is none.
void choose_targets(Snapshot& snapshot, const std::string& wanted);

/// Reads the target's image, and follows its recipe with what that image gives to it.
Environments environments_of(const Readers& readers, const Snapshot& snapshot, const Target& target,
                             Layers layers = Layers::download);

/// The extras of a project go by its name, as the variants of a group do.
TargetLabel target_label(const Target& target);

}  // namespace abibot
