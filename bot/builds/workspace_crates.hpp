#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "abibot/cargo.hpp"
#include "bot/builds/cargo_build.hpp"

namespace abibot {

/// The catalogued crates of one workspace: the ways that lead to them, and the features that reach them.
class WorkspaceCrates {
 public:
  /// Both must outlive it.
  WorkspaceCrates(const CargoBuild& build, const Config& config);

  const CargoBuild& build() const { return build_; }
  /// Whether one of its packages lies in the folder.
  bool holds(const std::string& folder) const { return by_folder_.contains(folder); }

  /// What a command builds. Without one, that is every dependency of every member, with the members' default features.
  std::vector<AskedCrate> asked(const CargoRun* run) const;
  /// The pins of the uncatalogued crates that lead to a crate of the library.
  std::vector<Pin> wrappers(const std::string& library) const;

 private:
  using Features = std::set<std::string>;
  /// The features that are asked of each dependency that leads to a catalogued crate.
  using Demands = std::map<const Pin*, Features>;

  void trace_lock();
  std::set<std::string> libraries_of(const Pin& dependency) const;
  std::map<std::size_t, Features> roots(const CargoRun* run, bool everything) const;
  Demands follow(std::map<std::size_t, Features> features, bool with_dev) const;

  const CargoBuild& build_;
  const Config& config_;
  /// Indices of the build's packages.
  std::map<std::string, std::size_t> by_folder_;
  /// For the name of a locked crate from outside the repository, the libraries whose crates it leads to.
  std::map<std::string, std::set<std::string>> leads_to_;
  /// The catalogued lock entries to which no dependency of a package is seen to lead.
  std::vector<const Pin*> untraced_;
};

}  // namespace abibot
