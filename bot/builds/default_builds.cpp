#include "bot/builds/default_builds.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/base/text/text.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/recipe/recipe.hpp"

namespace abibot {
namespace {

constexpr std::size_t kMostDefaultBuilds = 32;

/// A reference such as `base-${DEVICE}`.
struct StageChoice {
  std::string prefix;
  std::string argument;
  std::string suffix;
};

std::optional<StageChoice> stage_choice(std::string_view reference) {
  if (std::ranges::count(reference, '$') != 1 || reference.find_first_of(":/") != std::string_view::npos)
    return std::nullopt;
  const std::size_t dollar = reference.find('$');
  const bool braced = reference.substr(dollar).starts_with("${");
  const std::string_view rest = reference.substr(dollar + (braced ? 2 : 1));
  const std::size_t end = std::min(rest.find_first_of(braced ? "}" : "-."), rest.size());
  return StageChoice{lower(reference.substr(0, dollar)), std::string(rest.substr(0, end)),
                     lower(rest.substr(std::min(end + (braced ? 1 : 0), rest.size())))};
}

/// The argument's default makes the name of a stage. Otherwise, as with `FROM ${BASE_IMAGE}`, it names an image.
bool picks_a_stage(const StageChoice& choice, const std::map<std::string, std::string>& defaults,
                   const std::set<std::string>& stages) {
  const auto given = defaults.find(choice.argument);
  if (given == defaults.end())
    return !choice.argument.starts_with("TARGET") && !(choice.prefix + choice.suffix).empty();
  return stages.contains(choice.prefix + given->second + choice.suffix);
}

/// The stages that some instruction names outright.
std::set<std::string> named_stages(const DockerSyntax& syntax) {
  std::set<std::string> named;
  for (const DockerInstruction& instruction : syntax.instructions) {
    const std::string text = lower(instruction.arguments.text);
    const auto words = split_words(text);
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::size_t from = words[i].find("from=");
      if (from != std::string_view::npos) named.emplace(split(words[i].substr(from + 5), ',').front());
      if (instruction.keyword == "from" && (i == 0 || words[i - 1] != "as")) named.emplace(words[i]);
    }
  }
  return named;
}

}  // namespace

std::vector<Build> default_builds(const std::string& path, ParsedFiles& files) {
  std::vector<Build> builds = {{.file = path, .context = guess_context(path, files)}};
  // A file that cannot be read is reported when its one build is interpreted.
  FilePins unread;
  attempt(unread, {path}, [&] {
    const DockerSyntax& syntax = files.dockerfile(path);
    const std::set<std::string> named = named_stages(syntax);
    std::vector<std::string> unreached;
    std::set<std::string> stages;
    std::map<std::string, std::string> defaults;
    for (const DockerInstruction& instruction : syntax.instructions) {
      const std::string_view text = trim(instruction.arguments.text);
      if (const std::size_t equals = text.find('='); instruction.keyword == "arg" && equals != std::string_view::npos) {
        defaults.try_emplace(std::string(text.substr(0, equals)),
                             replace_all(lower(text.substr(equals + 1)), "\"", ""));
      }
      auto words =
          instruction.keyword == "from" ? split_words(instruction.arguments.text) : std::vector<std::string_view>();
      std::erase_if(words, [](std::string_view word) { return word.starts_with("--"); });
      if (words.empty() || unreached.size() > kStageLimit) continue;
      const auto choice = stage_choice(words[0]);
      for (const std::string& stage : unreached) {
        if (!choice || !picks_a_stage(*choice, defaults, stages) || builds.size() == kMostDefaultBuilds) break;
        const std::size_t affixes = choice->prefix.size() + choice->suffix.size();
        if (stage.size() <= affixes || !stage.starts_with(choice->prefix) || !stage.ends_with(choice->suffix)) continue;
        Build build = builds.front();
        build.args[choice->argument] = {stage.substr(choice->prefix.size(), stage.size() - affixes), {path}};
        builds.push_back(std::move(build));
      }
      if (words.size() == 3) stages.insert(lower(words[2]));
      if (words.size() == 3 && !named.contains(lower(words[2])) && !is_auxiliary_name(words[2]))
        unreached.push_back(lower(words[2]));
    }
  });
  return builds;
}

}  // namespace abibot
