// COPY, ADD and RUN.

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/commands.hpp"
#include "bot/recipe/copies.hpp"
#include "bot/recipe/dockerfile.hpp"
#include "bot/recipe/shell/tools.hpp"
#include "bot/recipe/sources.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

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

}  // namespace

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
      note_archive(session_, stage, word);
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
  std::string target = absolute_path(stage.folder, fields["target"]);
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
