#include "bot/render/pins.hpp"

#include "bot/builds/repository.hpp"
#include "bot/cli/command.hpp"
#include "bot/sources/open_sources.hpp"

namespace abibot {
namespace {

Exit print_pins(const Arguments& arguments) {
  const GitRepository repository(arguments.value("--repo", "."));
  const std::string commit = repository.commit(arguments.value("--rev", "HEAD"));
  const Sources sources = open_sources(arguments.settings(), repository, commit);
  const RepositoryPins pins = read_pins(repository, commit, sources.config, &sources.cache);
  print(render_pins(pins, arguments.format(), arguments.render_options()));
  return pins.problems.empty() ? Exit::ok : Exit::incomplete;
}

}  // namespace

Command pins_command() {
  return {.name = "pins",
          .summary = "Show the pins and targets of a commit",
          .options = {{"--repo", "DIR", "The repository (default: the current folder)"},
                      {"--rev", "REV", "The commit to read (default: HEAD)"}},
          .run = print_pins};
}

}  // namespace abibot
