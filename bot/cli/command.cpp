#include "bot/cli/command.hpp"

#include <algorithm>
#include <cstdio>

#include <unistd.h>

#include "analyzers/base/secrets/secrets.hpp"
#include "analyzers/base/system/environment.hpp"
#include "analyzers/base/system/files.hpp"
#include "bot/cli/progress.hpp"
#include "bot/jobs/workflow.hpp"
#include "bot/sources/named_hosts.hpp"

namespace abibot {
namespace {

/// There the commits under review may be a stranger's, and the call is nobody's consent to what they name.
bool in_ci() {
  return in_workflow() || !environment_variable("CI").empty();
}

}  // namespace

#define ABIBOT_ENTRY(name) Command name##_command();
#include "commands.inc"
#undef ABIBOT_ENTRY

std::vector<Command> all_commands() {
#define ABIBOT_ENTRY(name) name##_command(),
  std::vector<Command> commands = {
#include "commands.inc"
  };
#undef ABIBOT_ENTRY
  for (auto& command : commands) {
    auto& options = command.options;
    if (!command.formats.empty()) {
      options.push_back(
          {.name = "--format", .value = "FORMAT", .help = "The form of the result", .choices = command.formats});
    }
    options.push_back({"--config", "FILE", "The operator's configuration, applied over the repository's"});
    options.push_back({"--cache-dir", "DIR", "Where facts are cached (default: ~/.cache/abibot)"});
    options.push_back({"--offline", "", "Open no connection; local paths and the cache still serve"});
  }
  return commands;
}

std::string Arguments::value(std::string_view name, std::string_view otherwise) const {
  const auto all = values(name);
  return all.empty() ? std::string(otherwise) : all.back();
}

std::vector<std::string> Arguments::values(std::string_view name) const {
  const auto found = given.find(name);
  return found != given.end() ? found->second : std::vector<std::string>();
}

Format Arguments::format() const {
  const auto name = value("--format");
  if (name == "markdown") return Format::markdown;
  if (name == "json") return Format::json;
  return name == "sarif" ? Format::sarif : Format::text;
}

RenderOptions Arguments::render_options() const {
  return {.colour = isatty(STDOUT_FILENO) == 1 && environment_variable("NO_COLOR").empty()};
}

Settings Arguments::settings() const {
  return {.config_file = value("--config"),
          .cache_dir = value("--cache-dir"),
          .offline = has("--offline"),
          .consent = in_ci() ? HostTest() : [](const std::string& /*host*/) { return true; },
          .progress = terminal_progress()};
}

Sources Arguments::sources() const {
  auto open = settings();
  open.consent = [](const std::string& /*host*/) { return true; };
  for (const auto& [option, values] : given) {
    for (const auto& value : values) std::ranges::copy(hosts_named_in(value), std::back_inserter(open.hosts));
  }
  return {open, load_config(std::nullopt, open.config_file)};
}

void print(std::string_view text) {
  clear_progress();
  write_all(STDOUT_FILENO, conceal_output(text));
}

void print_error(std::string_view text) {
  clear_progress();
  std::fputs(conceal(text).c_str(), stderr);
}

Exit exit_status(const Report& report) {
  const auto result = verdict(report);
  return result == Verdict::error ? Exit::failed : result == Verdict::incomplete ? Exit::incomplete : Exit::ok;
}

Exit print_report(const Arguments& arguments, const Report& report) {
  print(render(report, arguments.format(), arguments.render_options()));
  return exit_status(report);
}

}  // namespace abibot
