#include "bot/recipe/sync.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/recipe.hpp"
#include "bot/version/marker.hpp"
#include "bot/version/specifier.hpp"

namespace abibot {
namespace {

/// Follows a lock file's edges from the parts of its projects that are installed.
class LockWalk {
 public:
  LockWalk(const PythonLock& lock, MarkerEnvironment environment) : environment_(std::move(environment)) {
    for (const LockedPackage& package : lock.packages) by_name_.emplace(package.pin.name, &package);
  }

  void start(const LockedPackage& project, const ProjectParts& parts) {
    for (const std::string& group : parts.groups) {
      chosen_.insert(fmt::format("group-{}-{}-{}", project.pin.name.size(), project.pin.name, group));
      open_.push_back({&project, "", group});
    }
    if (parts.dependencies) enter(project, parts.extras);
  }

  /// In the order of the file.
  std::set<const LockedPackage*> finish() {
    while (!open_.empty()) {
      const auto [package, extra, group] = open_.back();
      open_.pop_back();
      for (const LockEdge& edge : package->dependencies) {
        if (edge.extra == extra && edge.group == group && holds(edge.marker)) follow(edge);
      }
    }
    return reached_;
  }

 private:
  void enter(const LockedPackage& package, const std::vector<std::string>& extras) {
    if (reached_.insert(&package).second) open_.push_back({&package, "", ""});
    for (const std::string& extra : extras) {
      chosen_.insert(fmt::format("extra-{}-{}-{}", package.pin.name.size(), package.pin.name, extra));
      if (entered_.emplace(&package, extra).second) open_.push_back({&package, extra, ""});
    }
  }

  void follow(const LockEdge& edge) {
    for (auto [entry, end] = by_name_.equal_range(edge.name); entry != end; ++entry) {
      const LockedPackage& package = *entry->second;
      if ((edge.version.empty() || edge.version == package.pin.text) &&
          (edge.source.empty() || edge.source == package.source)) {
        enter(package, edge.extras);
      }
    }
  }

  /// Where extras conflict, uv's markers test several of them at once, which those of PEP 508 cannot.
  bool holds(std::string marker) const {
    constexpr std::size_t kTestSize = std::string_view("extra == '").size();
    for (auto at = marker.find("extra "); at != std::string::npos; at = marker.find("extra ", at + 1)) {
      const auto end = marker.find('\'', at + kTestSize);
      if (end == std::string::npos) break;
      const bool chosen = chosen_.contains(marker.substr(at + kTestSize, end - at - kTestSize));
      marker.replace(at, end + 1 - at, chosen == (marker[at + 6] == '=') ? "os_name == 'posix'" : "os_name != 'posix'");
    }
    return marker_holds(marker, environment_);
  }

  MarkerEnvironment environment_;
  std::multimap<std::string_view, const LockedPackage*> by_name_;
  std::set<std::string> chosen_;
  /// The edges of a package, of one of its extras or of one of its groups that are still to be followed.
  std::vector<std::tuple<const LockedPackage*, std::string, std::string>> open_;
  std::set<std::pair<const LockedPackage*, std::string>> entered_;
  std::set<const LockedPackage*> reached_;
};

std::shared_ptr<const FilePins> lock_in(const Invocation& call, const std::string& folder) {
  std::shared_ptr<const FilePins> found;
  // Of several, the last by name is uv's.
  for (const std::string& name : call.stage.disk.children(folder)) {
    const FileFormat* format = format_named(name);
    if (format != nullptr && format->role == FileRole::python_lock)
      found = call.read(absolute_path(folder, name), *format);
  }
  return found != nullptr && found->lock ? found : nullptr;
}

/// The entries that the projects need; all that hold on this machine if the lock file does not say.
std::vector<Pin> needed_entries(const Invocation& call, const PythonLock& lock, const std::string& root,
                                const ProjectSync& sync, const MarkerEnvironment& environment) {
  LockWalk walk(lock, environment);
  bool has_edges = false;
  for (const LockedPackage& package : lock.packages) {
    const std::string folder = absolute_path(root, package.pin.path);
    if (!lock.has_edges || package.pin.path.empty() || !has(sync.folders, folder)) continue;
    walk.start(package, with_included_parts(read_project(call, folder), sync.parts));
    has_edges = has_edges || !package.dependencies.empty();
  }
  const auto reached = walk.finish();
  std::vector<Pin> entries;
  for (const LockedPackage& package : lock.packages) {
    if (has_edges ? !reached.contains(&package) : !marker_holds(package.pin.marker, environment)) continue;
    if (!package.pin.path.empty() && !package.pin.path.ends_with(".whl")) continue;
    // The edges have decided for this machine, and the marker may test extras in uv's own way.
    entries.emplace_back(package.pin).marker.clear();
  }
  return entries;
}

}  // namespace

bool entry_meets(const Pin& entry, const Pin& requirement) {
  const bool same_file = requirement.url.empty() || requirement.url.starts_with("git+") ||
                         requirement.url.substr(0, requirement.url.find('#')) == entry.url;
  const auto version = parse_python_version(entry.text);
  return same_file && (!version || parse_specifier(requirement.text).allows(*version));
}

std::vector<Pin> with_overrides_applied(std::vector<Pin> pins) {
  std::set<std::string> overridden;
  std::set<std::string> required;
  for (const Pin& pin : pins) {
    if (pin.role == PinRole::patch) overridden.insert(pin.name);
    if (pin.role == PinRole::requirement) required.insert(pin.name);
  }
  std::erase_if(pins, [&](const Pin& pin) { return pin.role != PinRole::patch && overridden.contains(pin.name); });
  for (Pin& pin : pins) {
    if (pin.role == PinRole::patch) pin.role = required.contains(pin.name) ? PinRole::requirement : PinRole::constraint;
  }
  return pins;
}

Requested request_sync(const Invocation& call, const InstallerSettings& settings, const ProjectSync& sync,
                       Install& install) {
  RequirementList list(call, settings, install.prefix);
  const std::string root = workspace_root(call, sync.folders.front());
  const auto file = lock_in(call, root);
  for (const std::string& folder : sync.folders) {
    const auto is_virtual = [&](const LockedPackage& package) {
      return package.is_virtual && absolute_path(root, package.pin.path) == folder;
    };
    list.add_project(
        folder, sync.parts,
        sync.builds_projects && (file == nullptr || std::ranges::none_of(file->lock->packages, is_virtual)));
  }
  if (file != nullptr) {
    const MarkerEnvironment environment{python_in(call.stage, install.prefix), call.session.platform};
    std::vector<Pin> entries = needed_entries(call, *file->lock, root, sync, environment);
    std::multimap<std::string, const Pin*> by_name;
    for (const Pin& entry : entries) by_name.emplace(entry.name, &entry);
    std::vector<Pin> asked = list.so_far().pins;
    extend(asked, settings.pins);
    std::set<std::string> stale;
    for (const Pin& pin : with_overrides_applied(asked)) {
      const auto [first, last] = by_name.equal_range(pin.name);
      const bool met = std::any_of(first, last, [&](const auto& entry) { return entry_meets(*entry.second, pin); });
      if (!met && marker_holds(pin.marker, environment) && (first != last || pin.role == PinRole::requirement))
        stale.insert(pin.name);
    }
    // An entry that is out of date is resolved anew, and the others are kept as far as they can be.
    install.locked = file->problems.empty() &&
                     (sync.frozen || (stale.empty() && !install.upgrade && install.upgrade_packages.empty()));
    for (Pin& entry : entries) {
      const bool renewed = stale.contains(entry.name) || install.upgrade || has(install.upgrade_packages, entry.name);
      if (install.locked || !renewed) list.add_pin(std::move(entry), root);
    }
  }
  Requested requested = std::move(list).finish();
  // The lock file lists the dependencies of projects that the build has not copied yet.
  if (install.locked && file->lock->has_edges)
    std::erase_if(requested.unknown, [](const Opaque& unknown) { return !unknown.text.ends_with(".whl"); });
  std::erase_if(requested.pins, [&](const Pin& pin) { return has(sync.skipped, pin.name); });
  return requested;
}

ProjectSync uv_selection(const Invocation& call, const std::vector<InstallerOption>& options,
                         const std::string& folder) {
  const auto flag = [&](std::string_view name) { return has_option(options, name); };
  const auto names = [&](std::string_view option) {
    std::vector<std::string> found;
    for (const PlacedText& value : option_values(options, option)) {
      for (const auto name : split(value.text, ',')) found.push_back(normalize_name(name));
    }
    return found;
  };
  ProjectSync sync{
      .builds_projects = !flag("--no-install-project") && !flag("--no-install-workspace") && !flag("--no-emit-project"),
      .frozen = flag("--frozen"),
      .skipped = names("--no-install-package")};
  if (flag("--all-packages") || flag("--package")) {
    for (const auto& [name, member] : workspace_members(call, workspace_root(call, folder))) {
      if (flag("--all-packages") || has(names("--package"), name)) sync.folders.push_back(member);
    }
  }
  if (sync.folders.empty()) sync.folders = {folder};

  const FilePins project = read_project(call, sync.folders.front());
  ProjectParts& parts = sync.parts;
  parts.dependencies = !flag("--only-group") && !flag("--only-dev");
  if (parts.dependencies && !flag("--no-default-groups")) {
    parts.groups = project.uv.value_or(UvSettings()).default_groups.value_or(std::vector<std::string>{"dev"});
  }
  if (flag("--dev") || flag("--only-dev")) parts.groups.emplace_back("dev");
  extend(parts.groups, names("--group"));
  extend(parts.groups, names("--only-group"));
  parts.extras = names("--extra");
  for (const std::string& member : sync.folders) {
    const FilePins file = read_project(call, member);
    for (const Section& extra : file.sections) {
      if (flag("--all-extras")) add_once(parts.extras, extra.name);
    }
    for (const Section& group : file.groups) {
      if (flag("--all-groups") || has(parts.groups, "all")) add_once(parts.groups, group.name);
    }
  }
  std::erase_if(parts.extras, [&](const std::string& name) { return has(names("--no-extra"), name); });
  std::erase_if(parts.groups, [&](const std::string& name) {
    return has(names("--no-group"), name) || (name == "dev" && flag("--no-dev"));
  });
  sync.builds_projects = sync.builds_projects && parts.dependencies;
  return sync;
}

}  // namespace abibot
