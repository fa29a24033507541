#include <csignal>
#include <sstream>

#include <CLI/CLI.hpp>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "abibot/error.hpp"
#include "analyzers/base/sandbox/sanitized.hpp"
#include "analyzers/base/secrets/secrets.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/cli/command.hpp"
#include "bot/render/markup.hpp"

namespace abibot {
namespace {

void declare_option(CLI::App& parser, const Option& option) {
  if (!option.positional() && option.value.empty()) {
    parser.add_flag(option.name)->description(option.help);
    return;
  }
  CLI::Option* declared = parser.add_option(option.name)->description(option.help)->required(option.required);
  declared->type_name(option.value)->expected(option.value_optional ? 0 : 1, 1);
  if (option.repeated) declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option.repeated && option.positional()) declared->expected(1, -1)->allow_extra_args();
  if (!option.choices.empty()) declared->check(CLI::IsMember(option.choices));
}

Arguments arguments_of(const CLI::App& parser, const Command& command) {
  Arguments arguments;
  for (const auto& option : command.options) {
    const CLI::Option* parsed = parser.get_option(option.name);
    if (parsed->count() > 0) arguments.given[option.name] = parsed->results();
  }
  return arguments;
}

void require_known_command(std::string_view word, const std::vector<Command>& commands) {
  std::vector<std::string> names;
  for (const auto& command : commands) {
    if (command.name == word || word.starts_with('-')) return;
    names.push_back(command.name);
  }
  const auto nearest = nearest_word(word, names);
  throw Error("there is no command " + code(word) +
                  (nearest ? "; did you mean " + code(*nearest) + "?" : "; see `abibot --help`"),
              Error::Kind::usage);
}

Exit run_program(int argc, char** argv) {
  keep_secrets_of_environment();
  for (const char* argument : std::span(argv, argc)) keep_secrets_in(argument);
  const auto commands = all_commands();
  if (argc > 1) require_known_command(argv[1], commands);
  CLI::App app("ABI review for pull requests that move version pins.", "abibot");
  app.set_version_flag("--version", "abibot " ABIBOT_VERSION);
  app.footer("Exit status: 0 nothing failed; 1 a new error; 2 wrong call or configuration; 3 something is unchecked.");
  app.require_subcommand(0, 1);
  for (const auto& command : commands) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary);
    for (const auto& option : command.options) declare_option(*parser, option);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    std::ostringstream complaint;
    const int status = app.exit(error, help, complaint);
    print(help.str());
    print_error(complaint.str());
    return status == 0 ? Exit::ok : Exit::usage;
  }
  for (const auto& command : commands) {
    if (app.got_subcommand(command.name)) return command.run(arguments_of(*app.get_subcommand(command.name), command));
  }
  print_error(app.help());
  return Exit::usage;
}

/// The limits on nesting are made for stacks of this size. Under `ulimit -s unlimited` a thread would get a quarter.
void set_thread_stacks() {
  constexpr std::size_t kStackSize = std::size_t{8} << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

/// Hundreds of fetches may be under way, each with a socket and a file, and the usual limit is 1,024.
void allow_many_descriptors() {
  constexpr rlim_t kWanted = 16384;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min(files.rlim_max, kWanted));
  setrlimit(RLIMIT_NOFILE, &files);
}

Exit report_failure(const std::exception& failure) {
  std::string text = "abibot: ";
  for (const auto line : split_lines(failure.what())) text += plain(line) + "\n";
  print_error(text);
  const auto* error = dynamic_cast<const Error*>(&failure);
  return error == nullptr || error->out_of_reach() ? Exit::incomplete : Exit::usage;
}

}  // namespace
}  // namespace abibot

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  abibot::set_thread_stacks();
  abibot::allow_many_descriptors();
#ifndef ABIBOT_SANITIZED
  // No core file, and no other process of the same user, gets the credentials from this one's memory.
  prctl(PR_SET_DUMPABLE, 0);
#endif
  try {
    return static_cast<int>(abibot::run_program(argc, argv));
  } catch (const std::exception& failure) {
    return static_cast<int>(abibot::report_failure(failure));
  }
}
