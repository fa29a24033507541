#include "bot/recipe/copies.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/stage_copies.hpp"

namespace abibot {
namespace {

bool copies_into_folder(const BuildStage& stage, const CopyRequest& request) {
  return request.destination.ends_with('/') || base_name(request.destination) == "." || request.sources.size() > 1 ||
         stage.disk.is_folder(absolute_path(stage.folder, request.destination));
}

/// Each source with its wildcards matched, and where it goes.
std::vector<std::pair<std::string, std::string>> copied_paths(const BuildStage& stage, const Disk& from,
                                                              const CopyRequest& request) {
  const std::string target = absolute_path(stage.folder, request.destination);
  const bool into = copies_into_folder(stage, request);
  std::vector<std::pair<std::string, std::string>> paths;
  for (const std::string& written : request.sources) {
    const bool wild = written.find_first_of("*?") != std::string::npos;
    auto matches = wild ? from.glob(absolute_path("/", written)) : std::vector<std::string>();
    if (matches.empty()) matches = {absolute_path("/", written)};
    for (const std::string& source : matches) {
      const DiskFile file = from.find(source);
      // Of a path that is not known, the name has to tell whether it is a file.
      const bool is_known = file.kind == DiskFile::Kind::repository || file.kind == DiskFile::Kind::text;
      const bool is_folder =
          from.is_folder(source) ||
          (!is_known && (written.ends_with('/') || base_name(source).find('.', 1) == std::string::npos));
      paths.emplace_back(source, request.parents                ? absolute_path(target, source.substr(1))
                                 : !is_folder && (into || wild) ? absolute_path(target, base_name(source))
                                                                : target);
    }
  }
  return paths;
}

/// Whether a folder that is not a virtual environment of the build holds what the system's Python has installed.
bool holds_installed_packages(const std::string& folder) {
  const auto name = base_name(folder);
  return has(std::array{"/", "/usr", "/usr/local", "/usr/local/lib", "/usr/lib"}, folder) ||
         has(std::array{"site-packages", "dist-packages", ".local", "env"}, name) ||
         (name.starts_with("python3") && !contains(folder, "/bin/")) || contains(name, "venv") ||
         contains(name, "conda") || contains(name, "forge");
}

bool holds_step(const BuildStage& stage, std::size_t id) {
  return std::ranges::find(stage.steps, id, &HeldStep::id) != stage.steps.end();
}

/// Repeats the steps of one environment of `from` in the environment `into`.
void copy_environment(BuildSession& session, BuildStage& stage, const BuildStage& from, const std::string& prefix,
                      const std::string& into) {
  const std::string system = system_python(from);
  const bool is_new = !into.empty() && !stage.environments.contains(into);
  if (into.empty() && system_python(stage).empty() && prefix.empty()) stage.python.packaged = system;
  for (const HeldStep& held : from.steps) {
    if (held.prefix != prefix || (prefix == into && holds_step(stage, held.id))) continue;
    Step step = held.step;
    std::visit(
        [&](auto& action) {
          if constexpr (requires { action.prefix; }) action.prefix = into;
        },
        step.action);
    if (auto* created = std::get_if<CreateEnvironment>(&step.action)) {
      if (!is_new) continue;
      if (created->python.empty() && from.image != stage.image) created->python = system;
      stage.environments[into] = {created->python, from.environments.at(prefix).has_pip};
    }
    add_step(session, stage, std::move(step), into);
    if (prefix == into) stage.steps.back().id = held.id;
  }
  for (const Pin& pin : from.pins) add_once(stage.pins, pin);
}

/// Returns whether the source is an environment that the build has made, or a part of one, and nothing else.
bool copy_environments(BuildSession& session, BuildStage& stage, const BuildStage& from, const std::string& source,
                       const std::string& destination) {
  const std::string around = environment_holding(from, source);
  const std::string holder = environment_holding(stage, destination);
  if (!around.empty() && around != source) {
    const std::string inner = path_below(source, around);
    if (inner != "lib" && !holds_installed_packages(source)) return false;
    const bool same_place = holder.empty() && destination == source;
    copy_environment(session, stage, from, around, same_place ? around : holder);
    return true;
  }
  for (const auto& [prefix, environment] : from.environments) {
    if (!lies_in(prefix, source)) continue;
    const std::string moved = absolute_path(destination, path_below(prefix, source));
    const bool merges =
        has(std::array{"/", "/usr", "/usr/local"}, moved) || moved.ends_with("-packages") || moved.ends_with("/.local");
    copy_environment(session, stage, from, prefix, merges ? holder : moved);
  }
  if (around.empty() && holds_installed_packages(source)) copy_environment(session, stage, from, "", holder);
  return !around.empty();
}

bool holds_only_wheels(const BuildSession& session, const Disk& disk, const std::string& path) {
  const auto is_wheels = [&](const std::string& at) {
    const DiskFile file = disk.find(at);
    return at.ends_with(".whl") || (file.kind == DiskFile::Kind::artifact &&
                                    session.artifacts[file.artifact].kind == BuildArtifact::Kind::wheels);
  };
  const auto names = disk.children(path);
  return is_wheels(path) || (!names.empty() && std::ranges::all_of(names, [&](const std::string& name) {
           return is_wheels(absolute_path(path, name));
         }));
}

/// Notes the environments or wheels that a source holds, or else its files.
void note_copied_source(const BuildSession& session, BuildStage& stage, const BuildStage& from, const StageCopy& copy,
                        const std::string& destination) {
  const auto note = [&](StageCopy::Kind kind, const std::string& source, const std::string& place) {
    note_stage_copy(stage, from,
                    {.kind = kind, .source = shown(source), .destination = shown(place), .location = copy.location});
  };
  const std::string around = environment_holding(from, copy.source);
  const auto fills_system = [](const HeldStep& held) {
    return held.prefix == "" && std::holds_alternative<Install>(held.step.action);
  };
  if (around.empty() ? holds_installed_packages(copy.source) && std::ranges::any_of(from.steps, fills_system)
                     : around == copy.source || holds_installed_packages(copy.source)) {
    return note(StageCopy::Kind::environment, copy.source, destination);
  }
  if (holds_only_wheels(session, from.disk, copy.source))
    return note(StageCopy::Kind::wheels, copy.source, destination);
  for (const auto& [prefix, environment] : from.environments) {
    if (lies_in(prefix, copy.source))
      note(StageCopy::Kind::environment, prefix, absolute_path(destination, path_below(prefix, copy.source)));
  }
  if (!from.disk.is_plain(copy.source)) note(StageCopy::Kind::files, copy.source, copy.destination);
}

bool is_library_name(std::string_view path) {
  return path.ends_with(".so") || contains(base_name(path), ".so.");
}

}  // namespace

void copy_from_context(BuildSession& session, BuildStage& stage, const Disk& context, const CopyRequest& request) {
  for (const auto& [source, destination] : copied_paths(stage, context, request)) {
    const DiskFile file = context.find(source);
    const bool is_known = file.kind == DiskFile::Kind::repository;
    // A wildcard may match nothing.
    if (!is_known && contains(source, "*") && !is_library_name(source) && !source.ends_with(".whl")) continue;
    stage.disk.copy(context, source, destination);
    const auto& paths = session.files.files().paths();
    const auto first = std::ranges::lower_bound(paths, file.path);
    const auto last = file.path.empty() ? paths.end() : std::ranges::lower_bound(paths, file.path + "0");
    if (is_known ? std::any_of(first, last, is_library_name)
                 : !source.ends_with(".whl") && (is_library_name(source) || !contains(base_name(source), "."))) {
      add_step(session, stage,
               {CopyFiles{.source = shown(source.substr(1)), .destination = shown(destination)}, request.location});
    }
  }
}

void copy_from_stage(BuildSession& session, BuildStage& stage, const BuildStage& from, const CopyRequest& request) {
  depend_on_stage(stage, from);
  // Whether a source is a file or a folder is told once its image is read, so the destination stays as it is written.
  const std::string written =
      absolute_path(stage.folder, request.destination) + (copies_into_folder(stage, request) ? "/" : "");
  for (const auto& [source, destination] : copied_paths(stage, from.disk, request)) {
    note_copied_source(
        session, stage, from,
        {.source = source, .destination = request.parents ? destination : written, .location = request.location},
        destination);
    const bool understood = copy_environments(session, stage, from, source, destination) ||
                            from.disk.is_plain(source) || holds_only_wheels(session, from.disk, source);
    stage.disk.copy(from.disk, source, destination);
    if (understood || has(std::array{"uv", "uvx"}, base_name(source))) continue;
    // What was installed from a clone may also be taken from the clone's own build folder.
    const bool from_clone = from.disk.find(source).kind == DiskFile::Kind::artifact;
    for (const HeldStep& held : from.steps) {
      if (!std::holds_alternative<BuildFromSource>(held.step.action) || holds_step(stage, held.id)) continue;
      if (!held.prefix || from_clone) stage.steps.emplace_back(held).prefix.reset();
    }
    const std::string image = from.image ? image_reference(*from.image) : "";
    add_step(session, stage,
             {CopyFiles{image, shown(source), shown(destination), from.runs_commands}, request.location});
  }
}

void depend_on_stage(BuildStage& stage, const BuildStage& from) {
  for (const CargoRun& run : from.cargo.runs) add_once(stage.cargo.runs, run);
  stage.cargo.variables.insert(from.cargo.variables.begin(), from.cargo.variables.end());
  for (const Pin& archive : from.archives) add_once(stage.archives, archive);
  for (const auto& [theirs, ours] : {std::pair(&from.pins, &stage.pins), {&from.named, &stage.named}}) {
    for (const Pin& pin : *theirs) {
      if (pin.kind == PinKind::sdk) add_once(*ours, pin);
    }
  }
  for (const HeldStep& held : from.steps) {
    if (std::holds_alternative<RefusedLine>(held.step.action) && !holds_step(stage, held.id))
      stage.steps.push_back(held);
  }
}

}  // namespace abibot
