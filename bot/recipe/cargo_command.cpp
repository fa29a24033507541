#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/commands.hpp"

namespace abibot {
namespace {

/// The options of cargo and maturin that take a value, which is therefore no verb or path.
constexpr std::array kValuedCargoOptions = {"--features", "-F",       "--package", "-p",       "--manifest-path",
                                            "-m",         "--path",   "--git",     "--target", "--profile",
                                            "--bin",      "--config", "-Z",        "-C"};

struct CargoArguments {
  std::multimap<std::string, std::string> options;
  std::vector<std::string> operands;

  explicit CargoArguments(const std::vector<PlacedText>& words) {
    for (std::size_t i = 1; i < words.size() && words[i].text != "--"; ++i) {
      const std::string& word = words[i].text;
      const auto sign = word.find('=');
      if (!word.starts_with('-')) {
        if (!word.starts_with('+')) operands.push_back(word);
      } else if (word.starts_with("--") && sign != std::string::npos) {
        options.emplace(word.substr(0, sign), word.substr(sign + 1));
      } else if (word.size() > 2 && has(kValuedCargoOptions, word.substr(0, 2))) {
        options.emplace(word.substr(0, 2), word.substr(2));
      } else {
        options.emplace(word, has(kValuedCargoOptions, word) && i + 1 < words.size() ? words[++i].text : "");
      }
    }
  }

  std::vector<std::string> values(std::initializer_list<const char*> names) const {
    std::vector<std::string> found;
    for (const auto& [name, value] : options) {
      if (has(names, name)) found.push_back(value);
    }
    return found;
  }
};

bool compiles_local_code(const CargoArguments& arguments) {
  constexpr std::array kVerbs = {"build", "b", "zigbuild", "rustc", "run", "develop"};
  if (arguments.operands.empty()) return false;
  const std::string& verb =
      arguments.operands[arguments.operands[0] == "auditable" ? arguments.operands.size() > 1 : 0];
  return has(kVerbs, verb) || (verb == "install" && arguments.options.contains("--path"));
}

/// The pins of catalogued wheels that the stage has installed so far.
std::vector<Pin> wheels_of_stage(const BuildStage& stage) {
  std::vector<Pin> wheels;
  for (const HeldStep& held : stage.steps) {
    const auto* install = std::get_if<Install>(&held.step.action);
    if (install == nullptr) continue;
    std::ranges::copy_if(install->pins, std::back_inserter(wheels),
                         [](const Pin& pin) { return !pin.library.empty(); });
  }
  return wheels;
}

}  // namespace

std::set<std::string> exported_names(const ShellVariables& variables) {
  std::set<std::string> names;
  for (const auto& [name, variable] : variables) {
    if (variable.exported && !variable.values.empty()) names.insert(name);
  }
  return names;
}

void note_cargo_run(const Invocation& call) {
  if (call.program() != "cargo" && call.program() != "maturin") return;
  const CargoArguments arguments(call.command.words);
  if (!compiles_local_code(arguments)) return;
  std::string folder = call.shell.state.folder;
  for (const std::string& path : arguments.values({"--path"})) folder = call.shell.absolute(path);
  for (const std::string& path : arguments.values({"--manifest-path", "-m"}))
    folder = call.shell.absolute(path + "/..");
  const DiskFile manifest = call.stage.disk.find(absolute_path(folder, "Cargo.toml"));
  // What a clone or an archive holds is not the repository's code.
  if (manifest.kind == DiskFile::Kind::artifact) return;

  CargoRun run{.packages = arguments.values({"--package", "-p"}),
               .whole_workspace = arguments.options.contains("--workspace") || arguments.options.contains("--all"),
               .default_features = !arguments.options.contains("--no-default-features"),
               .all_features = arguments.options.contains("--all-features"),
               // maturin adds the features that pyproject.toml names.
               .open_features = call.program() == "maturin" || std::ranges::any_of(arguments.operands, is_unknown),
               .image = call.stage.image,
               .wheels = wheels_of_stage(call.stage)};
  if (manifest.kind == DiskFile::Kind::repository) run.folder = folder_of(manifest.path);
  if (std::erase_if(run.packages, is_unknown) > 0) run.whole_workspace = true;
  for (const std::string& list : arguments.values({"--features", "-F"})) {
    const std::string spaced = replace_all(list, ",", " ");
    for (const std::string_view feature : split_words(spaced)) {
      run.open_features = run.open_features || is_unknown(feature);
      if (!is_unknown(feature)) run.features.emplace(feature);
    }
  }
  add_once(call.stage.cargo.runs, run);
  call.stage.cargo.variables.merge(exported_names(call.shell.state.variables));
}

}  // namespace abibot
