#include "bot/recipe/recipe.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/device.hpp"
#include "bot/recipe/dockerfile.hpp"
#include "bot/recipe/sync.hpp"

namespace abibot {
namespace {

/// Runs an interpretation. If it stops, the target is one Opaque step.
Interpretation interpret(BuildSession& session, const std::string& file, const std::function<Target()>& body) {
  Interpretation result;
  try {
    result.target = body();
  } catch (const Error& error) {
    session.problems.push_back({{file}, error.what(), unchecked_kind(error.kind())});
    result.target.recipe.steps = {{Opaque{file, error.what(), error.kind() == Error::Kind::limit}, {file}}};
  }
  result.target.platform = session.platform;
  result.target.cuda = guess_cuda(result.target);
  result.problems = std::move(session.problems);
  result.installed_files.assign(session.installed_files.begin(), session.installed_files.end());
  return result;
}

void install_project(const Invocation& call, const FileInstall& files) {
  const std::string folder = call.shell.absolute(folder_of(files.project));
  call.shell.state.folder = folder;
  const FilePins project = read_project(call, folder);
  const bool uses_uv = nearest_uv_settings(call, folder) || call.stage.disk.exists(absolute_path(folder, "uv.lock"));
  const InstallerSettings settings = uses_uv ? uv_settings(call, {}, folder, false) : InstallerSettings();
  ProjectSync sync{{folder}, {files.extras, files.groups}, false};
  // The group `dev`, which uv installs unless it is told otherwise, does not ship. Groups that are stated do.
  const auto stated = project.uv.value_or(UvSettings()).default_groups.value_or(std::vector<std::string>());
  for (const Section& group : project.groups) {
    if ((has(stated, group.name) || has(stated, "all")) && group.name != "dev") add_once(sync.parts.groups, group.name);
  }
  Install install{settings.installer};
  if (!files.declared_only) {
    Requested requested = request_sync(call, settings, sync, install);
    return add_install(call, std::move(install), std::move(requested));
  }
  RequirementList list(call, settings, "");
  list.follows_projects = false;
  list.add_project(folder, sync.parts, false);
  add_install(call, std::move(install), std::move(list).finish());
}

}  // namespace

Interpretation recipe_of(const Build& build, ParsedFiles& files, const Surroundings& surroundings) {
  BuildSession session{files, build.platform};
  Interpretation result = interpret(session, build.file, [&] {
    return target_of(DockerfileInterpreter(session, build, surroundings).built_stage(), files.config());
  });
  result.target.build = build;
  return result;
}

Interpretation recipe_of(const FileInstall& install, ParsedFiles& files) {
  const std::string file = !install.project.empty()       ? install.project
                           : install.requirements.empty() ? install.constraints.at(0)
                                                          : install.requirements[0];
  BuildSession session{files, install.platform};
  Interpretation result = interpret(session, file, [&] {
    BuildStage stage{Disk(files.files())};
    stage.disk.mount("/repository", "");
    stage.python.chosen = install.python;
    Shell shell(stage.disk, {});
    shell.state.folder = "/repository";
    const ShellCommand command{{computed_at("", {file})}, {file}};
    const Invocation call{session, stage, shell, command};
    if (!install.project.empty()) {
      install_project(call, install);
      return target_of(stage, files.config());
    }
    if (install.text) stage.disk.write(shell.absolute(file), *install.text);
    RequirementList list(call, {}, "");
    // A path in a requirements file is seen from where pip runs, which is most often beside a project's own file.
    if (!read_project(call, shell.absolute(folder_of(file))).pins.empty())
      shell.state.folder = shell.absolute(folder_of(file));
    session.installed_files.clear();
    for (const std::string& path : install.requirements)
      list.add_file(computed_at(path, {path}), PinRole::requirement, "/repository");
    for (const std::string& path : install.constraints)
      list.add_file(computed_at(path, {path}), PinRole::constraint, "/repository");
    Requested requested = std::move(list).finish();
    // Constraints alone are no install, but they bear on the others of their target.
    if (install.requirements.empty()) call.add(Install{.pins = std::exchange(requested.pins, {})});
    add_install(call, {}, std::move(requested));
    return target_of(stage, files.config());
  });
  result.target.build.file = file;
  return result;
}

std::string guess_context(const std::string& dockerfile, ParsedFiles& files) {
  std::vector<std::string> sources;
  try {
    for (const DockerInstruction& instruction : files.dockerfile(dockerfile).instructions) {
      auto words = split_words(instruction.arguments.text);
      for (const auto word : instruction.keyword == "run" ? words : std::vector<std::string_view>()) {
        if (!word.starts_with("--mount=") || contains(word, "from=")) continue;
        for (const auto field : split(word, ',')) {
          if (contains(field, "source=") || contains(field, "src="))
            sources.emplace_back(field.substr(field.rfind('=') + 1));
        }
      }
      if ((instruction.keyword != "copy" && instruction.keyword != "add") ||
          contains(instruction.arguments.text, "--from") || words.empty())
        continue;
      words.pop_back();
      extend(sources, words);
    }
  } catch (const Error&) {
    return {};
  }
  const auto score = [&](std::string_view folder) {
    const auto has_file = [&](std::string_view name) {
      return files.files().resolve(std::string(folder) + "/" + std::string(name)).has_value();
    };
    const auto found = std::ranges::count_if(
        sources, [&](const std::string& source) { return source != "." && source != "./" && has_file(source); });
    // `COPY . .` fits any folder, and then one with a project is the likeliest.
    return std::pair(found, std::ranges::any_of(
                                std::array{"pyproject.toml", "setup.py", "requirements.txt", "Cargo.toml"}, has_file));
  };
  std::string_view best = folder_of(dockerfile);
  for (std::string_view folder = best; !folder.empty();) {
    folder = folder_of(folder);
    if (score(folder) > score(best)) best = folder;
  }
  return std::string(score(best) == std::pair(std::ptrdiff_t{0}, false) ? "" : best);
}

std::vector<Pin> pins_in_dockerfile(const std::string& path, ParsedFiles& files) {
  const Build build{path, guess_context(path, files)};
  BuildSession session{files, build.platform};
  return interpret(session, path,
                   [&] {
                     const Surroundings none;
                     DockerfileInterpreter interpreter(session, build, none);
                     std::set<Pin> pins;
                     for (std::size_t i = 0; i < interpreter.stage_count() && session.budget > 0; ++i) {
                       const Target target = target_of(interpreter.stage(i), files.config());
                       session.budget -= static_cast<std::int64_t>(target.pins.size());
                       pins.insert(target.pins.begin(), target.pins.end());
                       if (target.image) pins.insert(*target.image);
                     }
                     pins.insert(interpreter.conditional_pins().begin(), interpreter.conditional_pins().end());
                     return Target{.pins = {pins.begin(), pins.end()}};
                   })
      .target.pins;
}

}  // namespace abibot
