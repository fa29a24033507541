#include "bot/builds/cargo_build.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/builds/mismatch.hpp"
#include "bot/version/cargo_version.hpp"

namespace abibot {
namespace {

std::string git_identity(std::string_view url) {
  if (url.ends_with('/')) url.remove_suffix(1);
  if (url.ends_with(".git")) url.remove_suffix(4);
  return lower(url);
}

class CargoBuildCheck {
 public:
  explicit CargoBuildCheck(const CargoBuild& build) : build_(build) {
    if (build.lock == nullptr) return;
    for (const LockedProject& project : build.lock->locked_projects) projects_[project.name] = &project;
  }

  std::vector<Finding> run() {
    // What a damaged lock file lacks proves nothing.
    const bool lock_is_sound = build_.lock != nullptr && build_.lock->problems.empty();
    for (const CargoPackage& package : build_.packages) {
      for (const CargoDependency& dependency : package.dependencies) {
        const Pin& pin = dependency.pin;
        if (pin.library.empty() || (dependency.optional && !package.member && !turned_on(package, pin.name))) continue;
        requirements_[pin.name].try_emplace(pin.text, &pin);
        if (lock_is_sound) check_locked(package, pin);
      }
      if (lock_is_sound && package.complete) check_dropped(package);
    }
    std::vector<Finding> findings;
    for (const auto& [crate, by_text] : requirements_) {
      if (auto finding = conflict(by_text)) {
        findings.push_back(std::move(*finding));
        // The lock file cannot be mended before the requirements are.
        stale_.erase(crate);
      }
    }
    for (auto& [crate, finding] : stale_) findings.push_back(std::move(finding));
    return findings;
  }

 private:
  bool turned_on(const CargoPackage& package, const std::string& crate) const {
    const auto project = projects_.find(package.name);
    if (project == projects_.end()) return !entries(crate).empty();
    const auto& dependencies = project->second->dependencies;
    return std::ranges::find(dependencies, crate, &LockedProject::Dependency::name) != dependencies.end();
  }

  std::vector<Pin> entries(const std::string& crate) const {
    std::vector<Pin> found;
    if (build_.lock != nullptr) {
      std::ranges::copy_if(build_.lock->pins, std::back_inserter(found),
                           [&](const Pin& pin) { return pin.name == crate; });
    }
    return found;
  }

  /// The entries of the crate that the lock file gives to this package.
  std::vector<Pin> entries_for(const CargoPackage& package, const std::string& crate) const {
    std::vector<Pin> found = entries(crate);
    if (projects_.contains(package.name) && turned_on(package, crate)) {
      std::erase_if(found, [&](const Pin& entry) {
        return std::ranges::none_of(projects_.at(package.name)->dependencies, [&](const auto& dependency) {
          return dependency.name == crate && (dependency.version.empty() || dependency.version == entry.text);
        });
      });
    }
    return found;
  }

  bool comes_from(const Pin& entry, const Pin& source) const {
    if (git_identity(entry.url) != git_identity(source.url)) return false;
    return entry.url.empty() || build_.lock->git_requests.at(entry.revision) == source.revision;
  }

  void check_locked(const CargoPackage& package, const Pin& requirement) {
    const auto patch = std::ranges::find(build_.patches, requirement.name, &Pin::name);
    const std::vector<Pin> locked = entries_for(package, requirement.name);
    const auto in_range = [&](const Pin& entry) {
      return requirement.text.empty() ||
             parse_cargo_requirement(requirement.text).allows(*parse_cargo_version(entry.text));
    };
    // A patch whose version does not fit is left unused, so either source may be right.
    const bool fits = std::ranges::any_of(locked, [&](const Pin& entry) {
      return in_range(entry) &&
             (comes_from(entry, requirement) || (patch != build_.patches.end() && comes_from(entry, *patch)));
    });
    if (fits || stale_.contains(requirement.name)) return;
    const bool blame_patch = patch != build_.patches.end() && std::ranges::any_of(locked, in_range);
    stale_[requirement.name] = stale_lock(blame_patch ? *patch : requirement, build_.lock_path, locked,
                                          "cargo build --locked", update_command());
  }

  void check_dropped(const CargoPackage& package) {
    const auto project = projects_.find(package.name);
    if (project == projects_.end()) return;
    for (const auto& locked : project->second->dependencies) {
      const auto asks = [&](const CargoDependency& dependency) { return dependency.pin.name == locked.name; };
      const std::vector<Pin> left = entries(locked.name);
      if (left.empty() || stale_.contains(locked.name) || std::ranges::any_of(package.dependencies, asks)) continue;
      Finding& finding = stale_[locked.name] = stale_lock(left.front(), build_.lock_path, {}, "", update_command());
      finding.headline = fmt::format("{} still holds {}", code(build_.lock_path), code(locked.name));
      finding.message =
          fmt::format("{} no longer depends on {}, but {} says that it does. `cargo build --locked` fails.",
                      code(package.name), code(locked.name), code(build_.lock_path));
    }
  }

  std::string update_command() const {
    const std::string manifest = shell_quote(build_.folder + "/Cargo.toml");
    return "cargo update --workspace" + (build_.folder.empty() ? "" : " --manifest-path " + manifest);
  }

  /// A crate that links a native library can be in a build only once. A lock file that holds it twice shows otherwise.
  std::optional<Finding> conflict(const std::map<std::string, const Pin*>& by_text) const {
    std::vector<const Pin*> pins;
    for (const auto& [text, pin] : by_text) {
      if (!text.empty()) pins.push_back(pin);
    }
    if (pins.empty() || entries(pins.front()->name).size() > 1) return std::nullopt;
    return find_conflict(pins, [](const Pin& a, const Pin& b) {
      return overlap(parse_cargo_requirement(a.text), parse_cargo_requirement(b.text));
    });
  }

  const CargoBuild& build_;
  std::map<std::string_view, const LockedProject*> projects_;
  /// By crate, then by the requirement's text.
  std::map<std::string, std::map<std::string, const Pin*>> requirements_;
  std::map<std::string, Finding> stale_;
};

}  // namespace

std::vector<Finding> check_cargo_build(const CargoBuild& build) {
  return CargoBuildCheck(build).run();
}

}  // namespace abibot
