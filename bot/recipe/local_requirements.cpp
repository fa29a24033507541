// Requirements on what lies on the build's disk: projects, checkouts, and wheels that the build has made or fetched.

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/recipe.hpp"
#include "bot/recipe/requirements.hpp"
#include "bot/recipe/sources.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/marker.hpp"

namespace abibot {

void RequirementList::add_project(const std::string& folder, const ProjectParts& asked, bool itself, int depth) {
  const std::string key =
      fmt::format("{} {} {} {}", folder, join(asked.extras, ","), join(asked.groups, ","), asked.dependencies);
  if (depth > kIncludeDepthLimit || !seen_.insert(key).second) return;
  const FilePins file = read_project(call_, folder);
  const DiskFile place = call_.stage.disk.find(folder);
  const std::string source = place.kind != DiskFile::Kind::repository ? shown(folder)
                             : place.path.empty()                     ? "."
                                                                      : place.path;
  if (itself) add_built(file.project ? file.project->name : "", source, "", call_.command.location);
  if (itself && no_deps_) return;
  add_problems(file);
  if (asked.dependencies && (file.project ? !file.project->complete : asked.groups.empty())) {
    add_unknown(source, (source == "." ? "the root project" : "the project in " + code(source)) +
                            " does not state its dependencies in a form that can be read");
  }

  UvSettings uv;
  if (settings_.installer == Installer::uv && !has_option(settings_.options, "--no-sources")) {
    uv = file.uv.value_or(UvSettings());
    // A workspace's sources and indexes hold for its members too.
    UvSettings shared = nearest_uv_settings(call_, folder).value_or(UvSettings());
    uv.indexes.merge(shared.indexes);
    std::erase_if(shared.sources, [&](const UvSource& entry) {
      return std::ranges::count(uv.sources, entry.name, &UvSource::name) > 0;
    });
    for (UvSource& entry : shared.sources)
      entry.path = entry.path.empty() ? "" : absolute_path(workspace_root(call_, folder), entry.path);
    if (workspace_root(call_, folder) != folder) extend(uv.sources, shared.sources);
  }
  const ProjectParts parts = with_included_parts(file, asked);
  const auto add = [&](const PinGroup& group) {
    for (const Pin& written : group.pins) {
      if (file.project && !written.name.empty() && written.name == file.project->name) continue;
      for (Pin& pin : with_sources(call_, written, folder, uv, parts)) add_pin(std::move(pin), folder, depth + 1);
    }
    add_group({{}, group.options}, PinRole::requirement, folder, depth);
  };
  if (parts.dependencies) add(file);
  for (const auto& [sections, names] : {std::pair(&file.sections, &parts.extras), {&file.groups, &parts.groups}}) {
    for (const std::string& name : *names) {
      for (const Section& section : *sections) {
        if (section.name == name) add(section);
      }
    }
  }
}

void RequirementList::add_wheels(const Requested& contents, const Pin& pin) {
  // The wheel of a project is one file, and its dependencies come from the indexes of the command that installs it.
  const bool is_project = !contents.steps.empty() && has_option(contents.options, "--no-deps");
  for (Step step : contents.steps) {
    if (auto* built = std::get_if<BuildFromSource>(&step.action)) built->prefix = prefix_;
    add_once(requested_.steps, step);
  }
  extend(requested_.sources, contents.sources);
  if (is_project && no_deps_) return;
  for (const Opaque& unknown : contents.unknown) add_once(requested_.unknown, unknown);
  for (Pin held : contents.pins) {
    if (is_project && !held.marker.empty() && contains(held.marker, "extra ==")) {
      if (!marker_holds(held.marker, {python_in(call_.stage, prefix_), call_.session.platform, pin.extras})) continue;
      held.marker.clear();
    }
    (is_project ? requested_.pins : fetched_).push_back(std::move(held));
  }
}

void RequirementList::add_path(const Pin& pin, const std::string& path, int depth) {
  using Kind = BuildArtifact::Kind;
  const bool is_file =
      path.ends_with(".whl") || path.ends_with(".tar.gz") || path.ends_with(".zip") || contains(base_name(path), "*");
  if (const BuildArtifact* download = call_.artifact_at(path, Kind::download)) return add_word(download->url);
  if (const auto made = wheels_at(call_, path); is_file && !made.empty()) {
    for (const std::size_t artifact : made) {
      if (seen_.insert(std::to_string(artifact)).second) add_wheels(call_.session.artifacts[artifact].contents, pin);
    }
  } else if (const auto source = source_at(call_, path)) {
    add_built(pin.name.empty() ? source->package : pin.name, source->address, source->revision, call_.command.location);
    if (source->pin) requested_.sources.push_back(*source->pin);
  } else if (!is_file && call_.stage.disk.is_folder(path)) {
    if (follows_projects) add_project(path, {pin.extras}, true, depth + 1);
  } else {
    add_unknown(pin.path, "what " + code(shown(pin.path)) + " holds is not known");
  }
}

/// A folder of wheels that the build has filled stands for the indexes that they came from.
void RequirementList::take_from_wheel_folders(IndexOptions& index) {
  for (const std::string& link : std::exchange(index.find_links, {})) {
    const std::string folder = call_.shell.absolute(link.starts_with("file://") ? link.substr(7) : link);
    const bool is_local =
        (!is_url(link) || link.starts_with("file://")) && (call_.stage.disk.exists(folder) || !link.starts_with('/'));
    const auto made = is_local ? wheels_at(call_, folder + "/*.whl") : std::vector<std::size_t>();
    if (!is_local || (made.empty() && !call_.stage.runs_commands)) {
      index.find_links.push_back(link);
      continue;
    }
    index.no_index = false;
    if (made.empty()) add_unknown(link, "which wheels " + code(link) + " holds is not known");
    for (const std::size_t artifact : made) {
      const Requested& contents = call_.session.artifacts[artifact].contents;
      const auto is_asked = [&](const Step& step) {
        const auto* built = std::get_if<BuildFromSource>(&step.action);
        return built != nullptr &&
               std::erase_if(requested_.pins, [&](const Pin& pin) { return pin.name == built->name; }) > 0;
      };
      if (std::ranges::count_if(contents.steps, is_asked) > 0) add_wheels(contents, {});
      for (Pin pin : contents.pins) {
        if (index.index_url.empty()) index.index_url = pin.index.index_url;
        for (const std::string& url : pin.index.extra_index_urls) add_once(index.extra_index_urls, url);
        pin.role = PinRole::constraint;
        if (!pin.text.empty()) fetched_.push_back(std::move(pin));
      }
    }
  }
}

}  // namespace abibot
