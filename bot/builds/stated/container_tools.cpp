#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/stated/readers.hpp"

namespace abibot::stated {
namespace {

/// The options of these tools that take no value. Any other takes one, unless an option follows it.
constexpr auto kContainerFlags = std::to_array<std::string_view>({"--push",
                                                                  "--load",
                                                                  "--pull",
                                                                  "--no-cache",
                                                                  "--rm",
                                                                  "--force-rm",
                                                                  "--squash",
                                                                  "--squash-all",
                                                                  "--compress",
                                                                  "--quiet",
                                                                  "-q",
                                                                  "--debug",
                                                                  "-D",
                                                                  "--check",
                                                                  "--print",
                                                                  "--layers",
                                                                  "--pull-always",
                                                                  "--pull-never",
                                                                  "--tls-verify",
                                                                  "--no-push",
                                                                  "--cleanup",
                                                                  "--build",
                                                                  "--no-build",
                                                                  "-d",
                                                                  "--detach",
                                                                  "--wait",
                                                                  "--parallel",
                                                                  "--with-dependencies",
                                                                  "--force-recreate",
                                                                  "--remove-orphans",
                                                                  "--no-deps",
                                                                  "--abort-on-container-exit",
                                                                  "--all-tags",
                                                                  "-a",
                                                                  "--save",
                                                                  "--compatibility"});

struct ToolArguments {
  std::vector<std::pair<std::string, PlacedText>> options;
  std::vector<PlacedText> operands;

  std::vector<PlacedText> all(std::initializer_list<std::string_view> names) const {
    std::vector<PlacedText> values;
    for (const auto& [name, value] : options) {
      if (has(names, name)) values.push_back(value);
    }
    return values;
  }
  std::string last(std::initializer_list<std::string_view> names) const {
    const auto values = all(names);
    return values.empty() ? "" : values.back().text;
  }
  bool is_set(std::string_view flag) const { return !all({flag}).empty() && last({flag}) != "false"; }
  /// Removes the first operand if it is one of the words.
  bool take(std::initializer_list<std::string_view> words) {
    if (operands.empty() || !has(words, operands.front().text)) return false;
    operands.erase(operands.begin());
    return true;
  }
};

ToolArguments parse_tool_arguments(const std::vector<PlacedText>& words) {
  ToolArguments parsed;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i].text;
    if (word.size() < 2 || word[0] != '-') {
      if (!word.empty()) parsed.operands.push_back(words[i]);
    } else if (const std::size_t equals = word.find('='); equals != std::string::npos) {
      parsed.options.emplace_back(word.substr(0, equals), words[i].substr(equals + 1));
    } else if (has(kContainerFlags, word) || i + 1 == words.size() ||
               (words[i + 1].text.starts_with('-') && words[i + 1].text != "-")) {
      parsed.options.emplace_back(word, PlacedText());
    } else {
      parsed.options.emplace_back(word, words[++i]);
    }
  }
  return parsed;
}

void build_image(Machine& machine, const Invocation& call, const ToolArguments& given) {
  // An unknown word may stand for further options, so a known operand is the better guess at the context.
  const auto known =
      std::ranges::find_if(given.operands, [](const PlacedText& word) { return !is_unknown(word.text); });
  std::string context = given.last({"--context"});
  if (context.starts_with("dir://")) context.erase(0, 6);
  if (!given.operands.empty()) context = (known != given.operands.end() ? *known : given.operands.back()).text;
  const std::string file = given.last({"-f", "--file", "--dockerfile"});
  if (context == "-" || given.is_set("--check") || (file.empty() && is_unknown(context) && given.operands.size() > 1))
    return;

  Request request{.context = call.absolute(context), .stage = given.last({"--target"}), .location = call.location};
  request.file = file.empty() ? request.context + "/Dockerfile" : call.absolute(file);
  if (!machine.repository_path(request.file)) {
    // Podman and Kaniko also look for the file in the context.
    request.file = Invocation{request.context}.absolute(file.empty() ? "Containerfile" : file);
  }
  for (const PlacedText& text : given.all({"--build-arg"})) request.add_argument(text, call);
  for (const PlacedText& text : given.all({"--platform", "--arch", "--custom-platform"})) request.add_platforms(text);
  if (request.platforms.empty()) request.add_platforms(call.environment["DOCKER_DEFAULT_PLATFORM"].text);
  for (const PlacedText& text : given.all({"-t", "--tag", "--destination", "--manifest"})) request.add_tags(text);
  for (const PlacedText& text : given.all({"-o", "--output"})) request.add_output(text);
  request.push =
      request.push || given.is_set("--push") || (given.is_set("--destination") && !given.is_set("--no-push"));
  machine.build(std::move(request));
}

Selection selection_of(const Invocation& call, const ToolArguments& given) {
  Selection selection{.overrides = given.all({"--set"}), .push = given.is_set("--push")};
  for (const PlacedText& file : given.all({"-f", "--file"})) selection.files.push_back(call.absolute(file.text));
  for (const PlacedText& name : given.operands) selection.targets.push_back(name.text);
  if (const std::string file = given.last({"--env-file"}); !file.empty()) selection.env_file = call.absolute(file);
  Request request;
  for (const PlacedText& text : given.all({"--build-arg"})) request.add_argument(text, call);
  selection.args = std::move(request.args);
  return selection;
}

}  // namespace

bool is_container_command(const std::vector<PlacedText>& words) {
  constexpr auto kTools = std::to_array<std::string_view>(
      {"docker", "podman", "buildah", "nerdctl", "depot", "docker-compose", "podman-compose"});
  const std::string_view tool = base_name(words.front().text);
  if (!is_unknown(tool)) return has(kTools, tool) || contains(words.front().text, "kaniko/executor");
  // A script that finds out which engine is installed holds it in a variable.
  return std::ranges::any_of(words, [](const PlacedText& word) {
    return word.text.starts_with("--build-arg") || word.text == "buildx" || contains(word.text, "Dockerfile");
  });
}

void run_container_tool(Machine& machine, const Invocation& call, const std::vector<PlacedText>& words) {
  const bool is_compose = words.front().text.ends_with("-compose");
  const bool is_kaniko = words.front().text.ends_with("/executor");
  ToolArguments given = parse_tool_arguments(words);
  given.take({"buildx", "image", "builder", "manifest"});
  if (is_compose || given.take({"compose"})) {
    if (given.take({"push"})) machine.push("");
    if (!given.is_set("--no-build") && given.take({"build", "up"}))
      run_compose(machine, call, selection_of(call, given));
  } else if (is_kaniko || given.take({"build", "bud", "build-using-dockerfile"})) {
    build_image(machine, call, given);
  } else if (given.take({"bake"})) {
    if (!given.is_set("--print") && !given.is_set("--list")) run_bake(machine, call, selection_of(call, given));
  } else if (given.take({"tag"})) {
    if (given.operands.size() == 2) machine.tag(given.operands[0].text, given.operands[1].text);
  } else if (given.take({"push"})) {
    machine.push(given.operands.empty() ? "" : given.operands.front().text);
  }
}

}  // namespace abibot::stated
