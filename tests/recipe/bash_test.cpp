// Holds the interpreter to the real bash on generated scripts and Dockerfiles.

#include <cstdlib>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/recipe/shell/shell.hpp"
#include "tests/recipe/script_generator.hpp"
#include "tests/recipe/steps.hpp"

namespace abibot {
namespace {

unsigned seed_count() {
  const char* chosen = std::getenv("ABIBOT_SEEDS");
  return chosen == nullptr ? 40 : static_cast<unsigned>(parse_unsigned(chosen).value());
}

/// What the script prints in a folder with these files. `pip` prints each of its arguments in brackets.
std::string printed_by_bash(const std::filesystem::path& folder, const std::string& variables,
                            const std::string& script) {
  const std::string prelude =
      R"(pip() { local word; for word; do printf '[%s]' "$word"; done; echo; }; export -f pip; )";
  return shell(fmt::format("cd {} && env -i PATH=/usr/bin:/bin {} bash -c {} 2>/dev/null </dev/null",
                           shell_quote(folder.string()), variables, shell_quote(prelude + script)))
      .output;
}

TEST(Bash, PrintsWhatTheInterpreterPrints) {
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    ScriptGenerator generator(seed, ScriptGenerator::Output::any_words);
    const FileTree tree = generator.files();
    const std::string script = generator.script();
    const TemporaryFolder folder;
    write_tree(folder.path(), tree);

    const Files files(tree);
    Disk disk(files);
    disk.mount("/src", "");
    Shell interpreter(disk, {.command = [](Shell&, const ShellCommand& command) -> std::optional<ShellResult> {
                        if (command.words[0].text != "pip") return std::nullopt;
                        std::string line;
                        for (const PlacedText& word : std::span(command.words).subspan(1))
                          line += "[" + word.text + "]";
                        return ShellResult{.output = computed_at(line + "\n", {})};
                      }});
    interpreter.state.folder = "/src";
    interpreter.knows_all_variables = true;
    PlacedText printed;
    interpreter.run(placed_at(script, {"script", 1, 1}), &printed);
    EXPECT_EQ(printed.text, printed_by_bash(folder.path(), "", script)) << "seed " << seed << "\n"
                                                                        << script << "\ninner.sh:\n"
                                                                        << tree.at("inner.sh");
  }
}

TEST(Bash, InstallsWhatTheRecipeOfADockerfileHas) {
  const BaseImage empty;
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    ScriptGenerator generator(seed, ScriptGenerator::Output::package_names);
    const FileTree tree = generator.files();
    const TemporaryFolder folder;
    write_tree(folder.path(), tree);
    std::string dockerfile = "FROM i:1\nWORKDIR /src\nCOPY . .\n";
    std::string variables;
    std::string expected;
    for (const auto* name : {"A", "B", "C"}) {
      const std::string setting = fmt::format("{}=\"{}\"", name, generator.plain_value());
      const std::string script = generator.script() + "\ntrue\n";
      dockerfile += fmt::format("{} {}\nRUN <<'END'\n{}END\n", seed % 2 == 0 ? "ARG" : "ENV", setting, script);
      expected += printed_by_bash(folder.path(), variables += " " + setting, script);
    }
    std::string installed;
    for (const Step& step : interpret_build(dockerfile, tree, {}, {{}, &empty, "i:1"}).target.recipe.steps) {
      const auto* install = std::get_if<Install>(&step.action);
      installed += install == nullptr ? "no install\n" : "[install][" + install->pins.at(0).name + "]\n";
    }
    EXPECT_EQ(installed, expected) << "seed " << seed << "\n" << dockerfile << "inner.sh:\n" << tree.at("inner.sh");
  }
}

}  // namespace
}  // namespace abibot
