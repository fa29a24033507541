#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/cli/command.hpp"

namespace abibot {
namespace {

std::string bash_completion(const std::vector<Command>& commands) {
  std::vector<std::string> names;
  std::string cases;
  for (const auto& command : commands) {
    names.push_back(command.name);
    std::vector<std::string> words = {"--help"};
    for (const auto& option : command.options) {
      if (!option.positional()) words.push_back(option.name);
      if (option.choices.empty()) continue;
      cases += fmt::format("    {0}:{1}:*) words='{2}' ;;\n", command.name,
                           option.positional() ? command.name : option.name, join(option.choices, " "));
    }
    cases += fmt::format("    {}:*:-*) words='{}' ;;\n", command.name, join(words, " "));
  }
  return fmt::format(R"(_abibot() {{
  local words= current=${{COMP_WORDS[COMP_CWORD]}}
  if ((COMP_CWORD == 1)); then words='{} --help --version'; fi
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$current in
{}  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _abibot abibot
)",
                     join(names, " "), cases);
}

std::string fish_completion(const std::vector<Command>& commands) {
  std::string script;
  for (const auto& command : commands) {
    script += fmt::format("complete -c abibot -f -n __fish_use_subcommand -a {} -d {}\n", command.name,
                          shell_quote(command.summary));
    for (const auto& option : command.options) {
      if (option.positional() && option.choices.empty()) continue;
      script += fmt::format("complete -c abibot -n '__fish_seen_subcommand_from {}'", command.name);
      if (!option.positional())
        script += option.name.starts_with("--") ? " -l " + option.name.substr(2) : " -s " + option.name.substr(1);
      if (!option.value.empty()) script += " -r";
      if (!option.choices.empty()) script += " -f -a " + shell_quote(join(option.choices, " "));
      script += " -d " + shell_quote(option.help) + "\n";
    }
  }
  return script;
}

Exit print_completion(const Arguments& arguments) {
  const auto shell = arguments.value("SHELL");
  if (shell == "zsh") print("autoload -U +X bashcompinit && bashcompinit\n");
  print(shell == "fish" ? fish_completion(all_commands()) : bash_completion(all_commands()));
  return Exit::ok;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print the completion script for a shell",
          .options = {{.name = "SHELL", .help = "The shell", .required = true, .choices = {"bash", "zsh", "fish"}}},
          .formats = {},
          .run = print_completion};
}

}  // namespace abibot
