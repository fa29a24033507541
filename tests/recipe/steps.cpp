#include "tests/recipe/steps.hpp"

#include <algorithm>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

std::string within(const std::string& prefix) {
  return prefix.empty() ? "" : prefix + ": ";
}

struct StepText {
  std::string operator()(const Install& install) const {
    std::vector<std::string> words;
    for (const auto& [set, word] : {std::pair(install.upgrade, "upgrade"),
                                    {install.reinstall, "reinstall"},
                                    {install.exact, "exact"},
                                    {install.locked, "locked"},
                                    {install.stands_in, "declared"}}) {
      if (set) words.emplace_back(word);
    }
    for (const Pin& pin : install.pins) {
      const std::string role = pin.role == PinRole::requirement ? "" : "(" + std::string(to_string(pin.role)) + ")";
      words.push_back(pin.name + (pin.text.find_first_of("=<>~") == 0 || pin.text.empty() ? "" : ":") + pin.text +
                      role);
    }
    return within(install.prefix) + join(words, " ");
  }
  std::string operator()(const Uninstall& step) const {
    return within(step.prefix) + "remove " + join(step.names, " ");
  }
  std::string operator()(const CreateEnvironment& step) const {
    return std::string(trim("venv " + step.prefix + " " + step.python));
  }
  std::string operator()(const AddSystemPackages& step) const { return "system " + join(step.names, " "); }
  std::string operator()(const CopyFiles& step) const { return "copy " + step.source; }
  std::string operator()(const BuildFromSource& step) const {
    return within(step.prefix) + "build " + (step.name.empty() ? step.source : step.name) +
           (step.revision.empty() ? "" : "@" + step.revision);
  }
  std::string operator()(const Opaque& step) const { return step.past_limit ? "limit" : "opaque"; }
  std::string operator()(const RefusedLine& step) const { return "refused " + step.subject; }
};

}  // namespace

const Config& acme_config() {
  static const Config kConfig{.libraries = {{"acme",
                                             {.name = "acme",
                                              .git = "https://git.example/lab/acme-sdk",
                                              .refs = {"acme_ref"},
                                              .wheels = {"acme"},
                                              .wheel_refs = {"acme_version"}}}}};
  return kConfig;
}

Interpretation interpret_build(const std::string& dockerfile, FileTree files, Build build,
                               const Surroundings& surroundings) {
  build.file = "Dockerfile";
  files[build.file] = dockerfile;
  const Files commit(files);
  ParsedFiles parsed(commit, acme_config());
  return recipe_of(build, parsed, surroundings);
}

std::string steps_of(const Target& target) {
  std::vector<std::string> steps;
  steps.reserve(target.recipe.steps.size());
  for (const Step& step : target.recipe.steps) steps.push_back(std::visit(StepText(), step.action));
  return join(steps, "; ");
}

void expect_steps(const TextCases& cases, const FileTree& files) {
  for (const auto& [lines, expected] : cases)
    EXPECT_EQ(steps_of(interpret_build("FROM i:1\n" + lines, files).target), expected) << lines;
}

Pin pin_named(const Target& target, const std::string& name) {
  const auto found = std::ranges::find(target.pins, name, &Pin::name);
  EXPECT_NE(found, target.pins.end()) << name;
  return found == target.pins.end() ? Pin() : *found;
}

}  // namespace abibot
