#include "bot/recipe/dockerfile.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/commands.hpp"
#include "bot/recipe/copies.hpp"
#include "bot/recipe/shell/tools.hpp"
#include "bot/recipe/sources.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

/// Of stages that need each other, when they are not in the order of the file.
constexpr int kDeepestStages = 200;

/// An instruction's own `--flags`, and the rest. In the form `["a", "b"]` the rest loses its brackets and commas.
std::pair<PlacedText, PlacedText> split_flags(const PlacedText& arguments) {
  const std::string_view text = arguments.text;
  std::size_t at = std::min(text.find_first_not_of(" \t"), text.size());
  while (text.substr(at).starts_with("--"))
    at = std::min(text.find_first_not_of(" \t", text.find_first_of(" \t", at)), text.size());
  PlacedText rest = arguments.substr(at);
  const auto command = text.substr(at);
  const bool is_list = command.starts_with('[') && trim(command.substr(1)).starts_with('"') &&
                       trim(command).ends_with(']') &&
                       (contains(command, ",") || std::ranges::count(command, '"') == 2) && !contains(command, "\" ] ");
  bool quoted = false;
  for (std::size_t i = 0; is_list && i < rest.text.size(); ++i) {
    char& c = rest.text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '[' || c == ',' || c == ']')) c = ' ';
  }
  return {arguments.substr(0, at), rest};
}

PlacedText script_of_run(const DockerInstruction& run, PlacedText command) {
  const auto& documents = run.here_documents;
  if (documents.size() == 1 && split_words(command.text).size() == 1 && command.text.starts_with("<<")) {
    const std::string& text = documents[0].text.text;
    const auto first = std::string_view(text).substr(0, text.find('\n'));
    return first.starts_with("#!") && !contains(first, "sh") ? PlacedText() : documents[0].text;
  }
  for (const DockerHereDocument& document : documents) {
    add_line(command, {});
    command.append(document.text);
    command.append(computed_at(document.name, command.locate(0)));
  }
  return command;
}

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
  for (const DockerInstruction* instruction : text.instructions) {
    if (session_.budget < 0) break;
    apply(*instruction, result);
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

void DockerfileInterpreter::copy(const DockerInstruction& instruction, BuildStage& stage) {
  const auto [flags, rest] = split_flags(instruction.arguments);
  const auto words = words_of(rest, stage);
  if (words.size() < 2) return;
  CopyRequest request{{}, words.back().text, rest.locate(0), contains(flags.text, "--parents")};
  const std::string target = absolute_path(stage.folder, request.destination);
  const auto place_of = [&](std::string_view name) {
    return request.destination.ends_with('/') || stage.disk.is_folder(target) ? absolute_path(target, name) : target;
  };
  for (const DockerHereDocument& document : instruction.here_documents) {
    Shell shell(stage.disk, {});
    shell.state.variables = stage.variables;
    stage.disk.write(place_of(document.name),
                     document.quoted ? document.text : shell.expand(parse_docker_text(document.text)));
  }
  for (const PlacedText& word : std::span(words).first(words.size() - 1)) {
    const auto hash = std::min(word.text.find('#'), word.text.size());
    if (word.text.starts_with("<<")) continue;
    if (word.text.substr(0, hash).ends_with(".git") && (is_url(word.text) || word.text.starts_with("git@"))) {
      add_clone(session_, stage.disk, target, word.substr(0, hash), word.substr(hash + 1));
    } else if (is_url(word.text)) {
      add_artifact(session_, stage.disk, place_of(base_name(word.text)), {.url = word});
    } else {
      request.sources.push_back(word.text);
    }
  }
  session_.budget -= 100;
  for (const PlacedText& flag : words_of(flags, stage)) {
    if (flag.text.starts_with("--from="))
      return copy_from_stage(session_, stage, source_stage(flag.text.substr(7)), request);
  }
  copy_from_context(session_, stage, context_, request);
}

/// Gives the folder or file at which a bind mount lies.
std::optional<std::string> DockerfileInterpreter::mount(const std::string& specification, BuildStage& stage) {
  std::map<std::string_view, std::string> fields = {{"type", "bind"}};
  for (const auto field : split(specification, ',')) {
    const auto key = field.substr(0, field.find('='));
    fields[key == "src"                           ? "source"
           : key == "dst" || key == "destination" ? "target"
                                                  : key] = field.substr(std::min(key.size() + 1, field.size()));
  }
  if (fields["type"] != "bind" || fields["target"].empty()) return std::nullopt;
  const std::string target = absolute_path(stage.folder, fields["target"]);
  const std::string source = absolute_path("/", fields["source"]);
  if (fields["from"].empty()) {
    stage.disk.copy(context_, source, target);
  } else {
    const BuildStage from = source_stage(fields["from"]);
    depend_on_stage(stage, from);
    stage.disk.copy(from.disk, source, target);
  }
  return target;
}

void DockerfileInterpreter::run(const DockerInstruction& instruction, BuildStage& stage) {
  const auto [flags, command] = split_flags(instruction.arguments);
  const PlacedText script = script_of_run(instruction, command);
  const std::optional<Disk> before = contains(flags.text, "--mount") ? std::optional(stage.disk) : std::nullopt;
  session_.budget -= static_cast<std::int64_t>(before ? before->size() : 0);
  std::vector<std::string> mounted;
  for (const PlacedText& flag : words_of(flags, stage)) {
    if (const auto target = flag.text.starts_with("--mount=") ? mount(flag.text.substr(8), stage) : std::nullopt)
      mounted.push_back(*target);
  }
  const std::size_t earlier = stage.steps.size();
  const auto pins = instruction.conditional ? stage.pins : std::vector<Pin>();
  run_in_stage(session_, stage, script);
  for (const std::string& target : mounted) {
    stage.disk.remove(target);
    stage.disk.copy(*before, target, target);
  }
  if (!instruction.conditional) return;
  // Only some renderings of the template have the instruction.
  stage.pins = pins;
  for (const HeldStep& held : std::span(stage.steps).subspan(earlier)) {
    if (const auto* install = std::get_if<Install>(&held.step.action)) extend(conditional_pins_, install->pins);
  }
  const auto is_about_python = [](const HeldStep& held) {
    return held.prefix && !std::holds_alternative<CreateEnvironment>(held.step.action);
  };
  stage.steps.erase(
      std::remove_if(stage.steps.begin() + static_cast<std::ptrdiff_t>(earlier), stage.steps.end(), is_about_python),
      stage.steps.end());
}

}  // namespace abibot
