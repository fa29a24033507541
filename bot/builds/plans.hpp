#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/target.hpp"
#include "bot/recipe/recipe.hpp"

namespace abibot {

/// A file that a target takes pins from: a requirements file, a project's file, a script or a Dockerfile.
struct TargetPart {
  std::string path;
  /// Nothing says that the image installs it, so it only stands in for an image that is unread.
  bool declared = false;
  /// For a project. Nothing stands for the extras that are named like the target's group or device.
  std::optional<std::vector<std::string>> extras;
  /// Dependency groups, or the one environment of a pixi file.
  std::vector<std::string> groups;

  void serialize(auto& archive) { archive(path, declared, extras, groups); }
};

/// What a target is made of.
struct TargetPlan {
  /// Its name, group, variant, platform and `build`, and whatever is stated of it: `cuda`, `python`, `image`, and the
  /// `pins` of a context.yaml.
  Target stated;
  /// Whether `stated.build` is a Dockerfile to interpret.
  bool is_build = false;
  std::vector<TargetPart> parts;
  /// The wheels of which a context.yaml gives this variant another version than the rest of its group.
  std::vector<std::string> own_versions;
  /// What the Dockerfile gave when the plan was made, before its image was read. It is not stored with the plan.
  std::shared_ptr<const Interpretation> interpreted;

  void serialize(auto& archive) { archive(stated, is_build, parts, own_versions); }
};

struct TargetPlans {
  /// In the order of their names.
  std::vector<TargetPlan> targets;
  /// Every build that the project states, since one may be the base of another.
  std::vector<Build> builds;

  void serialize(auto& archive) { archive(targets, builds); }
};

/// What the repository ships. docs/pins.md has the rules.
TargetPlans plan_targets(ParsedFiles& files, const std::vector<Build>& stated, std::vector<Problem>& problems);

/// Whether a file of this name is looked through for builds.
bool states_builds(std::string_view path);

}  // namespace abibot
