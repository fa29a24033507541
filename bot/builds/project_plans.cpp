#include "bot/builds/project_plans.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/mismatch.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/formats/device.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/recipe.hpp"

namespace abibot {

std::vector<TargetPlan> plan_python_project(const std::vector<std::string>& paths, ParsedFiles& files) {
  const std::string& path = paths.front();
  const auto declared = [&](const std::vector<std::string>& extras, const std::vector<std::string>& groups = {}) {
    return recipe_of(FileInstall{.project = path, .extras = extras, .groups = groups, .declared_only = true}, files)
        .target.pins;
  };
  std::vector<std::string> joined;
  std::vector<std::string> apart;
  std::string requires_python;
  const ParsedFile& first = files.named().at(path);
  const auto conflicts = first.uv.value_or(UvSettings()).conflicts;
  for (const std::string& one : paths) {
    const ParsedFile& file = files.named().at(one);
    if (requires_python.empty() && file.project) requires_python = file.project->requires_python;
    for (const Section& extra : file.sections) {
      if (is_auxiliary_name(extra.name) || has(joined, extra.name) || has(apart, extra.name)) continue;
      joined.push_back(extra.name);
      const bool stated = std::ranges::any_of(conflicts, [&](const auto& extras) { return has(extras, extra.name); });
      if (!stated && !find_device(extra.name) && wheel_conflicts(declared(joined), "", Target().platform).empty())
        continue;
      joined.pop_back();
      apart.push_back(extra.name);
    }
  }

  std::vector<TargetPlan> plans;
  const auto add = [&](const std::string& part, const std::vector<std::string>& extras,
                       const std::vector<std::string>& groups) {
    if (declared(extras, groups).empty()) return;
    TargetPlan& plan = plans.emplace_back();
    plan.stated = {.name = part.empty() ? path : path + "[" + part + "]",
                   .variant = find_device(part) ? part : "",
                   .python = python_for(requires_python),
                   .build = {path}};
    if (const auto device = find_device(part, "cuda")) plan.stated.cuda = device->version;
    // That several extras are installed together is a guess.
    plan.parts = {{path, extras.size() > 1, extras, groups}};
  };
  add("", joined, {});
  for (const std::string& extra : apart) add(extra, {extra}, {});
  const auto defaults = first.uv.value_or(UvSettings()).default_groups.value_or(std::vector<std::string>());
  for (const Section& group : first.groups) {
    const bool native = std::ranges::any_of(group.pins, [](const Pin& pin) { return !pin.library.empty(); });
    if (native && !is_auxiliary_name(group.name) && !has(defaults, group.name) && !has(apart, group.name))
      add(group.name, {}, {group.name});
  }
  return plans;
}

std::string pinned_python(const Files& files, std::string_view path) {
  while (!path.empty()) {
    path = folder_of(path);
    const std::string file = resolve_path(path, ".python-version").value_or("");
    if (files.is_file(file)) return python_of_version_file(files.text(file));
  }
  return {};
}

std::vector<TargetPlan> plan_conda_file(const std::string& path, const FilePins& file) {
  std::vector<TargetPlan> plans;
  const auto words = name_words(path);
  const std::string platform = has(words, "aarch64") || has(words, "arm64") ? "aarch64" : "x86_64";
  const bool foreign = std::ranges::any_of(std::array{"osx", "mac", "macos", "win", "windows"},
                                           [&](const char* word) { return has(words, word); });
  for (const CondaEnvironment& environment : file.conda) {
    if (foreign || is_auxiliary_name(environment.name)) continue;
    TargetPlan& plan = plans.emplace_back();
    plan.stated = {.name = environment.name.empty() ? path : path + "[" + environment.name + "]",
                   .cuda = environment.cuda,
                   .python = environment.python,
                   .platform = platform,
                   .build = {.file = path, .platform = platform}};
    plan.parts = {{.path = path, .groups = {environment.name}}};
  }
  return plans;
}

}  // namespace abibot
