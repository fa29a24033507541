#include "bot/recipe/dockerfile.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// Of stages that need each other, when they are not in the order of the file.
constexpr int kDeepestStages = 200;

void note_variable(BuildStage& stage, const std::string& name, PlacedText value, const Config& config) {
  if (const auto pin = variable_pin(name, value, config)) add_once(stage.named, *pin);
  stage.variables[name] = {{std::move(value)}, true};
}

}  // namespace

DockerfileInterpreter::DockerfileInterpreter(BuildSession& session, const Build& build,
                                             const Surroundings& surroundings, std::vector<const Build*> outer)
    : session_(session),
      build_(build),
      surroundings_(surroundings),
      outer_(std::move(outer)),
      syntax_(session.files.dockerfile(build.file)),
      context_(session.files.files()),
      globals_{context_} {
  context_.mount("/", resolve_path("", build.context).value_or(""));
  const std::string machine = build.platform == "aarch64" ? "arm64" : "amd64";
  for (const std::string side : {"TARGET", "BUILD"}) {
    for (const auto& [name, value] :
         {std::pair("ARCH", machine), {"PLATFORM", "linux/" + machine}, {"OS", "linux"}, {"VARIANT", ""}}) {
      globals_.variables[side + name] = {{computed_at(value, {build.file})}, true};
    }
  }
  for (const DockerInstruction& instruction : syntax_.instructions) {
    if (instruction.keyword == "arg" && stages_.empty()) {
      apply(instruction, globals_);
      continue;
    }
    if (instruction.keyword == "from" || stages_.empty()) stages_.emplace_back();
    if (stages_.size() > kStageLimit)
      throw Error(fmt::format("it has more than the limit of {} stages", kStageLimit), Error::Kind::limit);
    if (instruction.keyword != "from") {
      stages_.back().instructions.push_back(&instruction);
      continue;
    }
    const auto words = split_words(instruction.arguments.text);
    stages_.back().from = &instruction;
    if (words.size() > 2 && lower(words[words.size() - 2]) == "as") stages_.back().name = lower(words.back());
  }
  if (stages_.empty()) stages_.emplace_back();
}

const BuildStage& DockerfileInterpreter::built_stage() {
  const auto index = build_.stage.empty() ? stages_.size() - 1 : find_stage(build_.stage, stages_.size());
  if (!index)
    throw Error("it has no stage " + code(build_.stage),
                is_unresolved(build_.stage) ? Error::Kind::opaque : Error::Kind::input);
  return stage(*index);
}

const BuildStage& DockerfileInterpreter::stage(std::size_t index) {
  StageText& text = stages_[index];
  if (text.result) return *text.result;
  if (++depth_ > kDeepestStages) {
    throw Error(fmt::format("its stages need each other deeper than the limit of {}", kDeepestStages),
                Error::Kind::limit);
  }
  text.open = true;
  BuildStage result = start_stage(index);
  session_.budget -= static_cast<std::int64_t>(result.disk.size() + result.steps.size() * 10);
  for (const Pin& pin : globals_.named) add_once(result.named, pin);
  for (const DockerInstruction* instruction : std::exchange(result.deferred, {})) apply(*instruction, result);
  for (const DockerInstruction* instruction : text.instructions) {
    if (session_.budget < 0) break;
    instruction->deferred ? result.deferred.push_back(instruction) : apply(*instruction, result);
  }
  const auto* last = result.steps.empty() ? nullptr : std::get_if<Opaque>(&result.steps.back().step.action);
  if (session_.budget < 0 && (last == nullptr || !last->past_limit)) {
    add_step(
        session_, result,
        {Opaque{text.name, fmt::format("the build takes more than the limit of {} commands", kShellCommandLimit), true},
         {build_.file}});
  }
  text.open = false;
  --depth_;
  return text.result.emplace(std::move(result));
}

std::vector<PlacedText> DockerfileInterpreter::words_of(const PlacedText& arguments, const BuildStage& stage,
                                                        bool whole) const {
  Disk none(session_.files.files());
  Shell shell(none, {});
  if (contains(arguments.text, "$")) shell.state.variables = stage.variables;
  shell.state.variables.try_emplace(
      "HOME", ShellVariable{{computed_at(contains(arguments.text, "~") ? "~" : inherited_value("HOME"), {})}});
  shell.state.folder = stage.folder;
  shell.knows_all_variables = stage.base != nullptr;
  shell.budget = session_.budget - static_cast<std::int64_t>(shell.state.variables.size());
  std::vector<PlacedText> words;
  for (const ShellWord& word : parse_docker_words(arguments, whole)) words.push_back(shell.expand(word));
  session_.budget = shell.budget;
  return words;
}

void DockerfileInterpreter::apply(const DockerInstruction& instruction, BuildStage& stage) {
  const std::string& keyword = instruction.keyword;
  try {
    if (keyword == "arg") {
      for (const PlacedText& word : words_of(instruction.arguments, stage)) set_argument(word, stage);
    } else if (keyword == "env") {
      set_variables(instruction, stage);
    } else if (keyword == "copy" || keyword == "add") {
      copy(instruction, stage);
    } else if (keyword == "run") {
      run(instruction, stage);
    } else if (keyword == "workdir" || keyword == "user") {
      const auto words = words_of(instruction.arguments, stage);
      const std::string word = words.empty() ? "" : words[0].text;
      const std::string user = word.substr(0, word.find(':'));
      if (keyword == "user") stage.home = user == "root" || user == "0" ? "/root" : "/home/" + user;
      if (keyword == "workdir") stage.disk.make_folder(stage.folder = absolute_path(stage.folder, word));
    }
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::limit) throw;
    const Location place = instruction.arguments.locate(0);
    if (!syntax_.templated)
      session_.problems.push_back({{place.file, place.line}, error.what(), unchecked_kind(error.kind())});
  }
}

void DockerfileInterpreter::set_argument(const PlacedText& word, BuildStage& stage) {
  const auto equals = word.text.find('=');
  const std::string name = word.text.substr(0, equals);
  const Config& config = session_.files.config();
  if (stage.fixed.contains(name)) return;
  if (const auto given = build_.args.find(name); given != build_.args.end()) {
    const BuildArgument& argument = given->second;
    note_variable(stage, name,
                  argument.unknown ? computed_at(unknown_value(name), word.locate(0))
                                   : placed_at(argument.value, argument.location.file.empty() ? Location{build_.file}
                                                                                              : argument.location),
                  config);
  } else if (equals != std::string::npos) {
    note_variable(stage, name, word.substr(equals + 1), config);
  } else if (const auto global = globals_.variables.find(name);
             global != globals_.variables.end() && !global->second.values.empty()) {
    stage.variables[name] = global->second;
  } else if (syntax_.templated) {
    // Another fragment may give it a value.
    stage.variables.try_emplace(name, ShellVariable{{computed_at(unknown_value(name), word.locate(0))},
                                                    !name.starts_with("PIP_") && !name.starts_with("UV_")});
  } else {
    stage.variables.try_emplace(name);
  }
}

void DockerfileInterpreter::set_variables(const DockerInstruction& instruction, BuildStage& stage) {
  const auto written = split_words(instruction.arguments.text);
  std::vector<std::pair<std::string, PlacedText>> values;
  if (!written.empty() && !contains(written[0], "=")) {
    const auto rest = words_of(
        instruction.arguments.substr(written[0].data() + written[0].size() - instruction.arguments.text.data()), stage,
        true);
    values.emplace_back(written[0], rest.empty() ? PlacedText() : rest[0]);
  } else {
    for (const PlacedText& word : words_of(instruction.arguments, stage)) {
      if (const auto equals = word.text.find('='); equals != std::string::npos)
        values.emplace_back(word.text.substr(0, equals), word.substr(equals + 1));
    }
  }
  for (auto& [name, value] : values) {
    stage.fixed.insert(name);
    note_variable(stage, name, std::move(value), session_.files.config());
  }
}

}  // namespace abibot
