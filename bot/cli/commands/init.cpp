#include "bot/builds/repository.hpp"
#include "bot/builds/starter.hpp"
#include "bot/cli/command.hpp"
#include "bot/jobs/workflow_file.hpp"

namespace abibot {
namespace {

Exit print_starting_config(const Arguments& arguments) {
  const GitRepository repository(arguments.value("--repo", "."));
  if (arguments.has("--workflow")) {
    print("Wrote " + write_workflow_file(repository, arguments.value("--workflow")).string() + "\n");
    return Exit::ok;
  }
  const std::string commit = repository.commit(arguments.value("--rev", "HEAD"));
  const Config config = load_config(std::nullopt, arguments.settings().config_file);
  print(starting_config(read_pins(repository, commit, config), config));
  return Exit::ok;
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .summary = "Print a starting configuration for a repository, or write its workflow",
          .options = {{"--repo", "DIR", "The repository (default: the current folder)"},
                      {"--rev", "REV", "The commit to read (default: HEAD)"},
                      {.name = "--workflow",
                       .value = "OWNER/NAME[@REF]",
                       .help = "Write the GitHub workflow instead, for this copy of abibot (default: this release)",
                       .value_optional = true}},
          .formats = {},
          .run = print_starting_config};
}

}  // namespace abibot
