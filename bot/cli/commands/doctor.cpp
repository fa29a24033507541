#include "bot/jobs/doctor.hpp"

#include <algorithm>
#include <set>

#include "bot/cli/command.hpp"
#include "bot/render/json.hpp"
#include "bot/render/markup.hpp"

namespace abibot {
namespace {

/// The Action reads these lines to give a container what the configuration names.
Exit print_needs(const Config& config) {
  std::set<std::string> lines;
  const auto add_if_local = [&](const std::string& address) {
    if (address.starts_with('/')) lines.insert("path " + address + "\n");
  };
  for (const Credential& credential : config.credentials) {
    if (!credential.secret_env.empty()) lines.insert("variable " + credential.secret_env + "\n");
    add_if_local(credential.secret_file);
  }
  for (const auto& [name, library] : config.libraries) add_if_local(library.git);
  std::ranges::for_each(config.sources.python, add_if_local);
  add_if_local(config.sources.cargo);
  for (const std::string& line : lines) print(line);
  return Exit::ok;
}

Exit run_doctor(const Arguments& arguments) {
  if (arguments.has("--needs")) return print_needs(load_config(std::nullopt, arguments.settings().config_file));
  const ForgeOptions options{.kind = arguments.value("--forge") == "gitea" ? ForgeKind::gitea : ForgeKind::github,
                             .api_url = arguments.value("--api-url")};
  std::vector<std::vector<std::string>> rows;
  OutputJson checks = OutputJson::array();
  Diagnosis::State worst = Diagnosis::State::ok;
  for (const auto& [subject, state, detail] :
       diagnose(arguments.settings(), options, arguments.value("--repository"))) {
    rows.push_back({std::string(to_string(state)), subject, detail});
    checks.push_back({{"subject", subject}, {"state", to_string(state)}, {"detail", detail}});
    worst = std::max(worst, state);
  }
  print(arguments.format() == Format::json       ? dump_json({{"schema", 1}, {"checks", checks}})
        : arguments.format() == Format::markdown ? markdown_table({"State", "Check", "Detail"}, rows)
                                                 : plain_table({}, rows));
  if (worst == Diagnosis::State::ok) return Exit::ok;
  return worst == Diagnosis::State::failed ? Exit::failed : Exit::incomplete;
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .summary = "Check the installation, the credentials, their permissions and the sources",
      .options = {{.name = "--forge",
                   .value = "KIND",
                   .help = "The kind of forge (default: github)",
                   .choices = {"github", "gitea"}},
                  {.name = "--api-url", .value = "URL", .help = "The forge's API (default: github.com's)"},
                  {.name = "--repository",
                   .value = "OWNER/NAME",
                   .help = "Also check the access to this repository, and its configuration"},
                  {.name = "--needs", .help = "Only list the variables and local paths that the configuration names"}},
      .formats = {"text", "markdown", "json"},
      .run = run_doctor};
}

}  // namespace abibot
