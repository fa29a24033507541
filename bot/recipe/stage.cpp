#include "bot/recipe/stage.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/commands.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/recipe.hpp"

namespace abibot {
namespace {

/// The environment that is first on the PATH, else the last that got packages if the system's Python got none.
std::string final_prefix(const BuildStage& stage) {
  const auto path = stage.variables.find("PATH");
  const bool has_path = path != stage.variables.end() && !path->second.values.empty();
  std::string prefix = has_path ? environment_on_path(stage, path->second.values[0].text, false) : "";
  if (!prefix.empty()) return prefix;
  const auto is_tool = [](const Pin& pin) {
    return has(std::array{"pip", "setuptools", "wheel", "uv", "poetry", "pdm", "pipenv", "virtualenv"}, pin.name);
  };
  for (const HeldStep& held : stage.steps) {
    const auto* install = std::get_if<Install>(&held.step.action);
    if (install == nullptr || std::ranges::all_of(install->pins, is_tool)) continue;
    if (install->prefix.empty()) return "";
    prefix = install->prefix;
  }
  // A Python of the base image stays the one that runs, whatever is installed beside it.
  return stage.base != nullptr && !stage.base->python.empty() && !stage.variables.contains("VIRTUAL_ENV") ? "" : prefix;
}

/// Adds the pins of variables. One that a command uses is that command's pin, with its options.
void add_named_pins(Target& target, const std::vector<Pin>& named) {
  std::vector<Pin> used = target.pins;
  for (const Step& step : target.recipe.steps) {
    if (const auto* install = std::get_if<Install>(&step.action)) extend(used, install->pins);
  }
  std::set<std::pair<std::string, Location>> places;
  std::set<std::string> installed;
  for (const Pin& pin : used) {
    places.insert({pin.library, {pin.location.file, pin.location.line}});
    if (pin.role != PinRole::constraint) installed.insert(pin.name);
  }
  Install declared{.stands_in = true};
  for (const Pin& pin : named) {
    if (!places.insert({pin.library, {pin.location.file, pin.location.line}}).second) continue;
    if (pin.kind == PinKind::sdk) target.pins.push_back(pin);
    if (pin.kind == PinKind::wheel && installed.insert(pin.name).second) declared.pins.push_back(pin);
  }
  if (declared.pins.empty()) return;
  target.recipe.steps.insert(target.recipe.steps.begin(), {declared, declared.pins.front().location});
}

}  // namespace

std::string_view Invocation::program() const {
  return base_name(command.words[0].text);
}

std::string Invocation::text() const {
  std::vector<std::string> words;
  words.reserve(command.words.size());
  for (const PlacedText& word : command.words) words.push_back(shown(trim(word.text)));
  return shorten(join(words, " "), kLongestOpaqueText);
}

std::string Invocation::variable(std::string_view name) const {
  std::string value = shell.value(name).text;
  return is_unknown(value) ? "" : value;
}

void Invocation::add(decltype(Step::action) action, std::optional<std::string> prefix) const {
  add_step(session, stage, {std::move(action), command.location}, std::move(prefix));
}

void Invocation::add_opaque(const std::string& reason, std::optional<std::string> prefix) const {
  add(Opaque{text(), reason}, std::move(prefix));
}

std::shared_ptr<const FilePins> Invocation::read(const std::string& path, const FileFormat& format) const {
  const DiskFile file = stage.disk.find(path);
  if (file.kind == DiskFile::Kind::text) {
    shell.budget -= static_cast<std::int64_t>(file.text.text.size());
    return std::make_shared<FilePins>(session.files.read(file.text, format));
  }
  if (file.kind != DiskFile::Kind::repository || !session.files.files().is_file(file.path)) return nullptr;
  session.installed_files.insert(file.path);
  // The session's files own it.
  return {std::shared_ptr<void>(), &session.files.read(file.path, format)};
}

const BuildArtifact* Invocation::artifact_at(const std::string& path, BuildArtifact::Kind kind) const {
  const DiskFile file = stage.disk.find(path);
  const bool found = file.kind == DiskFile::Kind::artifact && session.artifacts[file.artifact].kind == kind;
  return found ? &session.artifacts[file.artifact] : nullptr;
}

void add_step(BuildSession& session, BuildStage& stage, Step step, std::optional<std::string> prefix) {
  if (stage.steps.size() >= kStepLimit) {
    throw Error(fmt::format("the build has more than the limit of {} steps", kStepLimit), Error::Kind::limit);
  }
  stage.steps.push_back({session.step_count++, std::move(step), std::move(prefix)});
}

void add_artifact(BuildSession& session, Disk& disk, const std::string& path, BuildArtifact artifact) {
  disk.put(path, {.kind = DiskFile::Kind::artifact, .artifact = session.artifacts.size()});
  session.artifacts.push_back(std::move(artifact));
}

Target target_of(const BuildStage& stage, const Config& config) {
  Target target{
      .python = system_python(stage), .image = stage.image, .ldconfig = stage.ldconfig, .built_on = stage.built_on};
  target.recipe = {.unknown_base = stage.unknown_base, .prefix = final_prefix(stage), .overrides = stage.overrides};
  for (const HeldStep& held : stage.steps) target.recipe.steps.push_back(held.step);
  target.recipe.copies = stage.copies;
  for (const std::string& name : config.run_time_variables()) {
    if (stage.fixed.contains(name)) target.recipe.variables[name] = shown(stage.variables.at(name).values.at(0).text);
  }
  if (stage.fixed.contains("LD_LIBRARY_PATH")) {
    const std::string path = shown(stage.variables.at("LD_LIBRARY_PATH").values.at(0).text);
    extend(target.library_path, split(path, ':'));
  }
  target.pins = stage.pins;
  add_named_pins(target, stage.named);
  list_installed_pins(target);
  target.archives = stage.archives;
  target.cargo = stage.cargo;
  // A program reads some variables when it runs, such as the path of a library that it opens.
  target.cargo.variables.merge(exported_names(stage.variables));
  for (CargoRun& run : target.cargo.runs) {
    if (run.image == target.image) run.image.reset();
    std::erase_if(run.wheels,
                  [&](const Pin& pin) { return std::ranges::count(target.pins, pin.location, &Pin::location) > 0; });
  }
  return target;
}

void list_installed_pins(Target& target) {
  int number = 0;
  for (Step& step : target.recipe.steps) {
    auto* install = std::get_if<Install>(&step.action);
    if (install == nullptr) continue;
    for (Pin& pin : install->pins) pin.step = install->stands_in ? 0 : number + 1;
    number += install->stands_in ? 0 : 1;
    extend(target.pins, install->pins);
  }
}

std::string python_of(const Target& target) {
  std::string python;
  for (const Step& step : target.recipe.steps) {
    const auto* created = std::get_if<CreateEnvironment>(&step.action);
    if (created != nullptr && created->prefix == target.recipe.prefix) python = created->python;
  }
  return python.empty() ? target.python : python;
}

}  // namespace abibot
