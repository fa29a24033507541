#include "bot/recipe/projects.hpp"

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/requirement_pin.hpp"
#include "bot/version/marker.hpp"

namespace abibot {
namespace {

std::optional<UvSettings> uv_table_in(const Invocation& call, const std::string& folder, const char* name) {
  // Looking for settings is no install of the file.
  const auto installed = call.session.installed_files;
  const auto file = call.read(absolute_path(folder, name), *format_named(name));
  call.session.installed_files = installed;
  if (file == nullptr || file->uv || file->problems.empty()) return file == nullptr ? std::nullopt : file->uv;
  // Settings that cannot be read may name any index.
  return UvSettings{{{"--index", computed_at(unknown_value(name), {}), InstallerOption::Origin::configuration}}};
}

void merge_project_file(FilePins& merged, const FilePins& file) {
  extend(merged.pins, file.pins);
  extend(merged.options, file.options);
  extend(merged.sections, file.sections);
  extend(merged.groups, file.groups);
  extend(merged.unresolved, file.unresolved);
  extend(merged.problems, file.problems);
  if (file.uv) merged.uv = file.uv;
  if (!file.project) return;
  PythonProject& project = merged.project ? *merged.project : merged.project.emplace(*file.project);
  if (project.name.empty()) project.name = file.project->name;
  if (project.requires_python.empty()) project.requires_python = file.project->requires_python;
  project.complete = project.complete || file.project->complete;
}

}  // namespace

std::vector<std::string> folders_up_from(const std::string& folder) {
  std::vector<std::string> folders;
  for (std::string_view above = folder; above.size() > 1; above = folder_of(above)) folders.emplace_back(above);
  folders.emplace_back("/");
  return folders;
}

FilePins read_project(const Invocation& call, const std::string& folder) {
  FilePins merged;
  for (const std::string& name : call.stage.disk.children(folder)) {
    const FileFormat* format = format_named(name);
    if (format == nullptr || format->role != FileRole::python_project) continue;
    const auto file = call.read(absolute_path(folder, name), *format);
    // What a pyproject.toml states in full, no other file of the folder can change.
    if (file != nullptr && name == "pyproject.toml" && file->project && file->project->complete) return *file;
    if (file != nullptr) merge_project_file(merged, *file);
  }
  return merged;
}

std::string workspace_root(const Invocation& call, const std::string& folder) {
  for (const std::string& above : folders_up_from(folder)) {
    const auto uv = uv_table_in(call, above, "pyproject.toml");
    if (!uv || !uv->members) continue;
    const auto lists = [&](const std::string& glob) { return glob_match(absolute_path(above, glob), folder); };
    return std::ranges::any_of(*uv->members, lists) ? above : folder;
  }
  return folder;
}

std::map<std::string, std::string> workspace_members(const Invocation& call, const std::string& root) {
  std::vector<std::string> folders = {root};
  const auto uv = uv_table_in(call, root, "pyproject.toml");
  for (const std::string& glob : uv && uv->members ? *uv->members : std::vector<std::string>()) {
    extend(folders, call.stage.disk.glob(absolute_path(root, glob)));
  }
  std::map<std::string, std::string> members;
  const auto installed = call.session.installed_files;
  for (const std::string& folder : folders) {
    if (const auto project = read_project(call, folder).project) members.emplace(project->name, folder);
  }
  call.session.installed_files = installed;
  return members;
}

std::optional<UvSettings> nearest_uv_settings(const Invocation& call, const std::string& folder) {
  for (const std::string& above : folders_up_from(workspace_root(call, folder))) {
    auto own = uv_table_in(call, above, "uv.toml");
    const auto table = uv_table_in(call, above, "pyproject.toml");
    if (own && table) extend(own->pins, table->pins);
    if (own || table) return own ? own : table;
  }
  return std::nullopt;
}

ProjectParts with_included_parts(const FilePins& project, ProjectParts parts) {
  const auto add_own_extras = [&](const std::vector<Pin>& pins) {
    for (const Pin& pin : pins) {
      if (!project.project || pin.name != project.project->name) continue;
      for (const std::string& extra : pin.extras) add_once(parts.extras, extra);
    }
  };
  if (parts.dependencies) add_own_extras(project.pins);
  for (std::size_t i = 0; i < parts.groups.size(); ++i) {
    for (const Section& group : project.groups) {
      if (group.name != parts.groups[i]) continue;
      add_own_extras(group.pins);
      for (const std::string& included : group.included) add_once(parts.groups, included);
    }
  }
  // The list grows while it is gone through.
  for (std::size_t next = 0; next < parts.extras.size();) {
    const std::string name = parts.extras[next++];
    for (const Section& extra : project.sections) {
      if (extra.name == name) add_own_extras(extra.pins);
    }
  }
  return parts;
}

std::vector<Pin> with_sources(const Invocation& call, const Pin& pin, const std::string& folder, const UvSettings& uv,
                              const ProjectParts& parts) {
  std::vector<Pin> pins;
  bool covered = false;
  for (const UvSource& source : uv.sources) {
    const bool selected = (source.extra.empty() || has(parts.extras, source.extra)) &&
                          (source.group.empty() || has(parts.groups, source.group));
    if (source.name != pin.name || !selected) continue;
    covered = covered || marker_holds(source.marker, {.platform = call.session.platform});
    Pin& sourced = pins.emplace_back(pin);
    sourced.marker = both_markers(pin.marker, source.marker);
    if (const auto index = uv.indexes.find(source.index); index != uv.indexes.end() && !source.index.empty()) {
      sourced.index.index_url = index->second;
    } else if (source.workspace) {
      const auto members = workspace_members(call, workspace_root(call, folder));
      sourced.path = members.contains(pin.name) ? members.at(pin.name) : absolute_path(folder, unknown_value(pin.name));
    } else if (!source.path.empty()) {
      sourced.path = absolute_path(folder, source.path);
    } else if (!source.url.empty()) {
      sourced.url = source.url;
      sourced.revision = source.revision;
      sourced.text.clear();
      sourced.location = source.location;
    }
  }
  // Sources that are only for other systems leave the package to the usual indexes.
  if (!covered) pins.push_back(pin);
  return pins;
}

}  // namespace abibot
