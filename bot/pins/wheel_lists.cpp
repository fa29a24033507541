#include "bot/pins/wheel_lists.hpp"

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/pins/mismatch.hpp"
#include "bot/version/marker.hpp"
#include "bot/version/specifier.hpp"

namespace abibot {
namespace {

void add_index_options(IndexOptions& into, const IndexOptions& more) {
  if (!more.index_url.empty()) into.index_url = more.index_url;
  for (const auto& url : more.extra_index_urls) add_once(into.extra_index_urls, url);
  for (const auto& url : more.find_links) add_once(into.find_links, url);
  into.no_index |= more.no_index;
  into.pre |= more.pre;
}

using PinsByName = std::multimap<std::string_view, const Pin*>;

PinsByName index_by_name(const std::vector<Pin>& pins) {
  PinsByName index;
  for (const Pin& pin : pins) index.emplace(pin.name, &pin);
  return index;
}

std::vector<Pin> pins_named(const PinsByName& index, std::string_view name) {
  std::vector<Pin> found;
  for (auto [entry, end] = index.equal_range(name); entry != end; ++entry) found.push_back(*entry->second);
  return found;
}

bool entry_meets(const Pin& entry, const Pin& requirement) {
  const bool same_file = requirement.url.empty() || requirement.url.starts_with("git+") ||
                         requirement.url.substr(0, requirement.url.find('#')) == entry.url;
  return same_file && parse_specifier(requirement.text).allows(*parse_python_version(entry.text));
}

/// uv's overrides take the place of every requirement on their packages.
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

std::vector<Pin> declared_pins(const PinFiles& files, const std::string& path,
                               const std::vector<const Section*>& extras) {
  std::vector<Pin> pins = pins_with_includes(files, path);
  for (const Section* extra : extras) extend(pins, extra->pins);
  return pins;
}

}  // namespace

std::vector<Pin> pins_with_includes(const PinFiles& files, const std::string& path) {
  const FilePins& root = files.at(path);
  std::vector<Pin> pins = root.pins;
  // Options in any file of one install hold for all of it.
  std::map<int, IndexOptions> options = {{0, root.index}};
  std::set<std::tuple<std::string, bool, int>> seen = {{path, false, 0}};
  std::vector<Include> includes = root.includes;
  for (std::size_t i = 0; i < includes.size(); ++i) {
    const Include include = includes[i];
    if (!seen.emplace(include.path, include.constraint, include.step).second) continue;
    const FilePins& file = files.at(include.path);
    add_index_options(options[include.step], file.index);
    for (Pin pin : file.pins) {
      if (include.constraint) pin.role = PinRole::constraint;
      add_index_options(pin.index, include.index);
      pin.no_deps = include.no_deps;
      pin.step = include.step;
      pins.push_back(std::move(pin));
    }
    for (const Include& nested : file.includes) {
      includes.push_back(
          {nested.path, nested.location, nested.constraint, include.index, include.no_deps, include.step});
    }
  }
  for (Pin& pin : pins) {
    if (pin.kind == PinKind::wheel) add_index_options(pin.index, options[pin.step]);
  }
  return pins;
}

PythonProjects::PythonProjects(const PinFiles& files) : files_(files) {
  for (const auto& [path, file] : files) {
    if (file.project) names_.insert(file.project->name);
    if (file.format != PinFormat::uv_lock) continue;
    // A project's own lock file comes before that of a workspace which holds or uses it.
    locks_[std::string(folder_of(path))] = {path, &file};
    for (const LockedProject& project : file.locked_projects) {
      Lock& lock = locks_.try_emplace(project.folder, Lock{path, &file}).first->second;
      if (lock.file == &file) lock.project = &project;
    }
  }
}

std::vector<Pin> PythonProjects::pins(const std::string& path, const std::vector<const Section*>& extras) const {
  std::vector<Pin> declared = declared_pins(files_, path, extras);
  const auto lock = locks_.find(folder_of(path));
  if (lock == locks_.end()) return declared;

  // Extras that exclude each other get their own versions of a package.
  std::map<std::string_view, std::set<std::string_view>> chosen;
  if (const LockedProject* project = lock->second.project) {
    for (const auto& dependency : project->dependencies) {
      const bool asked =
          dependency.extra.empty() || std::ranges::find(extras, dependency.extra, &Section::name) != extras.end();
      if (asked && !dependency.version.empty()) chosen[dependency.name].insert(dependency.version);
    }
  }
  const std::vector<Pin> in_force = with_overrides_applied(declared);
  const PinsByName requirements = index_by_name(in_force);
  std::vector<Pin> all = declared;
  for (const Pin& entry : lock->second.file->pins) {
    if (chosen.contains(entry.name) && !chosen[entry.name].contains(entry.text)) continue;
    // An entry that is out of date would be resolved anew, so the requirement decides.
    const std::vector<Pin> asking = pins_named(requirements, entry.name);
    const auto accepts = [&](const Pin& requirement) { return entry_meets(entry, requirement); };
    const auto refuses = [&](const Pin& requirement) { return requirement.marker.empty() && !accepts(requirement); };
    if (asking.empty() || (std::ranges::any_of(asking, accepts) && std::ranges::none_of(asking, refuses)))
      all.push_back(entry);
  }
  return all;
}

std::vector<Finding> PythonProjects::check_locks() const {
  std::vector<Finding> findings;
  for (const auto& [path, file] : files_) {
    const auto found = file.project ? locks_.find(folder_of(path)) : locks_.end();
    if (found == locks_.end() || !found->second.file->problems.empty()) continue;
    const Lock& lock = found->second;
    const PinsByName entries = index_by_name(lock.file->pins);
    const std::string folder(folder_of(lock.path));
    std::vector<const Section*> extras;
    extras.reserve(file.sections.size());
    for (const Section& extra : file.sections) extras.push_back(&extra);
    std::set<std::string> reported;
    for (const Pin& requirement : with_overrides_applied(declared_pins(files_, path, extras))) {
      const std::vector<Pin> locked = pins_named(entries, requirement.name);
      if (is_own(requirement.name) || !marker_holds(requirement.marker, {})) continue;
      // Of a project that is only used by the locked one, no more is locked than what is asked of it.
      if (locked.empty() && (requirement.role == PinRole::constraint || folder != folder_of(path))) continue;
      if (std::ranges::any_of(locked, [&](const Pin& entry) { return entry_meets(entry, requirement); })) continue;
      if (!reported.insert(requirement.name).second) continue;
      findings.push_back(stale_lock(requirement, lock.path, locked, "uv sync --locked",
                                    "uv lock" + (folder.empty() ? "" : " --project " + shell_quote(folder))));
    }
  }
  return findings;
}

}  // namespace abibot
