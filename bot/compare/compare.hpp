#pragma once

#include <map>
#include <string>

#include "abibot/report.hpp"
#include "bot/compare/snapshot.hpp"

namespace abibot {

/// A report, with the environments that it was reached on, by the names of their targets.
struct Judgement {
  Report report;
  std::map<std::string, Environments> environments;
  /// Empty unless two commits were compared.
  std::map<std::string, Environments> before;
};

/// What the change from base to head breaks and mends: `check` on both sides of each target whose native parts differ.
Judgement compare(const Readers& readers, const Snapshot& base, const Snapshot& head, Layers layers = Layers::download);

/// Whether `compare` would have to download layers first.
bool waits_for_layers(const Readers& readers, const Snapshot& base, const Snapshot& head);

/// `check` on every target of one commit, with what each installs.
Judgement check_snapshot(const Readers& readers, const Snapshot& snapshot);

}  // namespace abibot
