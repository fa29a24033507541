#include "bot/builds/target_crates.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/builds/workspace_crates.hpp"
#include "bot/config/packaged.hpp"
#include "bot/formats/toml.hpp"

namespace abibot {
namespace {

bool has_pin_of(const Target& target, const std::string& library, PinKind kind) {
  return std::ranges::any_of(target.pins, [&](const Pin& pin) { return pin.kind == kind && pin.library == library; });
}

/// An archive is a library's SDK if the catalogue tells of that library's headers or crates. A ref of its repository
/// wins, since that names the same headers and has its neighbours for a fix.
void take_archives_as_sdks(Target& target, const Config& config) {
  std::map<std::string, std::string> chosen;
  for (const Pin& archive : target.archives) {
    if (archive.library.empty()) continue;
    const Library& library = config.libraries.at(archive.library);
    if (library.crates.empty() && library.umbrella.empty() && library.headers.empty()) continue;
    if (!chosen.contains(library.name)) {
      if (!library.git.empty() && has_pin_of(target, library.name, PinKind::sdk)) continue;
      std::erase_if(target.pins,
                    [&](const Pin& pin) { return pin.kind == PinKind::sdk && pin.library == library.name; });
    }
    if (chosen.try_emplace(library.name, archive.url).first->second == archive.url) target.pins.push_back(archive);
  }
}

/// The names in the `[env]` tables that Cargo reads for a workspace.
std::set<std::string> configured_variables(const Files& files, std::string_view folder) {
  std::set<std::string> names;
  for (;; folder = folder_of(folder)) {
    const std::string path = resolve_path(folder, ".cargo/config.toml").value_or("");
    FilePins unused;
    // Cargo refuses a malformed one, which is no fault of a pin.
    attempt(unused, {path}, [&] {
      const DataNode root = files.is_file(path) ? parse_toml(files.text(path)) : DataNode();
      for (const DataNode& entry : root["env"].entries()) names.insert(entry.key);
    });
    if (folder.empty()) return names;
  }
}

class CrateTies {
 public:
  CrateTies(const CratePins& crates, const ParsedFiles& files) : crates_(crates), files_(files) {
    for (const Pin& pin : crates.pins) libraries_.insert(pin.library);
    if (libraries_.empty()) return;
    workspaces_.reserve(crates.builds.size());
    for (const CargoBuild& build : crates.builds)
      usual_.push_back(workspaces_.emplace_back(build, files.config()).asked(nullptr));
  }

  /// The crates whose SDK it pins, and those that its commands compile if their SDK comes in a package.
  void tie_by_recipe(Target& target) {
    std::vector<Selection> compiled;
    for (const CargoRun& run : target.cargo.runs) {
      for (const WorkspaceCrates& workspace : workspaces_) {
        if (run.folder ? workspace.holds(*run.folder) : is_shipped(workspace))
          compiled.push_back({&workspace, workspace.asked(&run)});
      }
    }
    for (const std::string& library : libraries_) {
      const bool pinned = has_pin_of(target, library, PinKind::sdk);
      if (!pinned && !comes_packaged(library)) continue;
      // A command that is not seen, as within `pip install .`, may build what the others leave out.
      if (!tie(target, library, compiled, pinned) && pinned) tie(target, library, usual(true), true);
    }
  }

  /// A crate that no recipe is seen to build goes with the targets that install the wheel which is its SDK.
  void tie_by_wheels(std::vector<Target>& targets) {
    for (const std::string& library : untied()) {
      for (Target& target : targets) {
        if (comes_packaged(library) && has_pin_of(target, library, PinKind::wheel))
          tie(target, library, usual(false), false);
      }
    }
  }

  /// A target for each manifest that asks for one of the remaining crates.
  std::map<std::string, Target> manifest_targets() {
    std::map<std::string, Target> targets;
    for (const std::string& library : untied()) {
      for (const Selection& selection : usual(false)) {
        std::map<std::string, Selection> by_file;
        for (const AskedCrate& crate : selection.crates) {
          if (base_name(crate.location.file) == "Cargo.lock" || is_auxiliary(crate.location.file) ||
              !crate.libraries.contains(library))
            continue;
          by_file.try_emplace(crate.location.file, Selection{selection.workspace})
              .first->second.crates.push_back(crate);
        }
        for (const auto& [path, own] : by_file) {
          Target& target = targets[path];
          target.name = target.build.file = path;
          tie(target, library, {own}, false);
        }
      }
    }
    return targets;
  }

 private:
  struct Selection {
    const WorkspaceCrates* workspace = nullptr;
    std::vector<AskedCrate> crates;
  };

  static bool is_shipped(const WorkspaceCrates& workspace) {
    return !is_auxiliary(resolve_path(workspace.build().folder, "Cargo.toml").value_or(""));
  }

  bool comes_packaged(const std::string& library) const { return is_packaged(files_.config().libraries.at(library)); }

  std::vector<std::string> untied() const {
    std::vector<std::string> names;
    std::ranges::set_difference(libraries_, tied_, std::back_inserter(names));
    return names;
  }

  std::vector<Selection> usual(bool with_auxiliary) const {
    std::vector<Selection> selections;
    for (std::size_t i = 0; i < workspaces_.size(); ++i) {
      if (with_auxiliary || is_shipped(workspaces_[i])) selections.push_back({&workspaces_[i], usual_[i]});
    }
    return selections;
  }

  /// False if nothing that is selected leads to the library. With `every_pin` the target gets all of the library's
  /// pins, and else those of the selected dependencies and their lock files.
  bool tie(Target& target, const std::string& library, const std::vector<Selection>& selections, bool every_pin) {
    std::set<Location> asked;
    std::set<std::string> shared_files;
    for (auto [workspace, crates] : selections) {
      std::erase_if(crates, [&](const AskedCrate& crate) { return !crate.libraries.contains(library); });
      if (crates.empty()) continue;
      const CargoBuild& build = workspace->build();
      for (const AskedCrate& crate : crates) asked.insert(crate.location);
      shared_files.insert({build.lock_path, resolve_path(build.folder, "Cargo.toml").value_or("")});
      add_once(target.cargo.builds, crates);
      for (const Pin& pin : workspace->wrappers(library)) add_once(target.cargo.wrappers, pin);
      target.cargo.variables.merge(configured_variables(files_.files(), build.folder));
    }
    if (asked.empty()) return false;
    std::ranges::copy_if(crates_.pins, std::back_inserter(target.pins), [&](const Pin& pin) {
      return pin.library == library &&
             (every_pin || (pin.role == PinRole::requirement ? asked.contains(pin.location)
                                                             : shared_files.contains(pin.location.file)));
    });
    tied_.insert(library);
    return true;
  }

  const CratePins& crates_;
  const ParsedFiles& files_;
  std::set<std::string> libraries_;
  std::set<std::string> tied_;
  std::vector<WorkspaceCrates> workspaces_;
  /// What each workspace asks for where no command says.
  std::vector<std::vector<AskedCrate>> usual_;
};

bool is_named_like_a_binding(const std::string& name) {
  const auto words = name_words(name);
  return std::ranges::any_of(std::array{"sys", "ffi", "bindings"}, [&](const char* word) { return has(words, word); });
}

bool is_native_build_tool(const LockedProject::Dependency& dependency) {
  return has(std::array{"bindgen", "cc", "cmake", "cxx-build", "pkg-config", "system-deps"}, dependency.name);
}

}  // namespace

bool is_ignored_target(const Target& target, const Config& config) {
  return is_ignored(target.name, config) || is_ignored(target.build.file, config);
}

void tie_crates_to_targets(RepositoryPins& result, const CratePins& crates, const ParsedFiles& files) {
  CrateTies ties(crates, files);
  for (auto* targets : {&result.targets, &result.ignored}) {
    for (Target& target : *targets) {
      take_archives_as_sdks(target, files.config());
      ties.tie_by_recipe(target);
    }
  }
  ties.tie_by_wheels(result.targets);
  for (Target& target : result.targets) {
    if (target.cargo.builds.empty()) target.cargo = {};
  }
  for (auto& [path, target] : ties.manifest_targets())
    (is_ignored_target(target, files.config()) ? result.ignored : result.targets).push_back(std::move(target));
  std::ranges::sort(result.targets, {}, &Target::name);
}

std::vector<Pin> linking_crates(const CratePins& crates, const Config& config) {
  std::map<std::pair<std::string, std::string>, Pin> found;
  const auto add = [&](const Pin& pin) {
    if (config.library_of_crate(pin.name) == nullptr && !is_auxiliary(pin.location.file) &&
        !is_ignored(pin.location.file, config))
      found.try_emplace({pin.name, pin.text + pin.revision + pin.path}, pin);
  };
  for (const CargoBuild& build : crates.builds) {
    std::set<std::string_view> linking;
    for (const CargoPackage& package : build.packages) {
      if (!package.manifest->links.empty())
        linking.insert(package.folder.empty() ? "." : std::string_view(package.folder));
    }
    for (const CargoPackage& package : build.packages) {
      for (const CargoDependency& dependency : package.dependencies) {
        const Pin& pin = dependency.pin;
        if (dependency.foreign || dependency.dev || dependency.other_registry) continue;
        if (pin.path.empty() ? build.lock == nullptr && is_named_like_a_binding(pin.name) : linking.contains(pin.path))
          add(pin);
      }
    }
    if (build.lock == nullptr) continue;
    for (const LockedCrate& crate : build.lock->locked_crates) {
      if (crate.is_public &&
          (is_named_like_a_binding(crate.pin.name) || std::ranges::any_of(crate.dependencies, is_native_build_tool)))
        add(crate.pin);
    }
  }
  std::vector<Pin> pins;
  pins.reserve(found.size());
  for (auto& [key, pin] : found) pins.push_back(std::move(pin));
  return pins;
}

}  // namespace abibot
