#pragma once

#include <set>
#include <string>
#include <vector>

#include "bot/recipe/projects.hpp"
#include "bot/recipe/settings.hpp"

namespace abibot {

/// Gathers what one command of pip or uv asks for, through includes, local projects and wheels that the build has made.
class RequirementList {
 public:
  /// The call must outlive it.
  RequirementList(const Invocation& call, InstallerSettings settings, std::string prefix);

  /// Otherwise a requirement on a local project adds nothing.
  bool follows_projects = true;

  /// The requirements, constraints, overrides and groups that the options name.
  void add_named_files();
  /// A requirement, a URL or a path on the command line.
  void add_word(const PlacedText& word);
  /// The path is seen from `folder`.
  void add_file(const PlacedText& path, PinRole role, const std::string& folder, int depth = 0);
  /// The project's requirements. With `itself` the project is built too.
  void add_project(const std::string& folder, const ProjectParts& parts, bool itself, int depth = 0);
  /// A pin whose path, if it has one, is seen from `folder`.
  void add_pin(Pin pin, const std::string& folder, int depth = 0);

  const InstallerSettings& settings() const { return settings_; }
  const Requested& so_far() const { return requested_; }
  /// Gives each pin the index options that are in force.
  Requested finish() &&;

 private:
  void add_unknown(const std::string& text, const std::string& reason, bool past_limit = false);
  void add_problems(const FilePins& file);
  void add_missing_file(const PlacedText& written, const std::string& path, bool included);
  void add_group(const PinGroup& group, PinRole role, const std::string& folder, int depth);
  void add_path(const Pin& pin, const std::string& path, int depth);
  void add_built(const std::string& name, const std::string& source, const std::string& revision,
                 const Location& location);
  void add_wheels(const Requested& contents, const Pin& pin);
  void take_from_wheel_folders(IndexOptions& index);

  const Invocation& call_;
  InstallerSettings settings_;
  std::string prefix_;
  bool no_deps_;
  Requested requested_;
  /// The pins of wheels that were fetched earlier, with the options that they were fetched with.
  std::vector<Pin> fetched_;
  std::set<std::string> seen_;
};

/// Adds the steps of one install. `install` has all but its pins.
void add_install(const Invocation& call, Install install, Requested requested);
/// An Install with what the options say of upgrades.
Install install_with(const InstallerSettings& settings, const std::string& prefix);

}  // namespace abibot
