#include "bot/jobs/doctor.hpp"

#include <algorithm>

#include "bot/cli/command.hpp"
#include "bot/render/json.hpp"
#include "bot/render/markup.hpp"

namespace abibot {
namespace {

Exit run_doctor(const Arguments& arguments) {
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
  return {.name = "doctor",
          .summary = "Check the installation, the credentials, their permissions and the sources",
          .options = {{.name = "--forge",
                       .value = "KIND",
                       .help = "The kind of forge (default: github)",
                       .choices = {"github", "gitea"}},
                      {.name = "--api-url", .value = "URL", .help = "The forge's API (default: github.com's)"},
                      {.name = "--repository",
                       .value = "OWNER/NAME",
                       .help = "Also check the access to this repository, and its configuration"}},
          .formats = {"text", "markdown", "json"},
          .run = run_doctor};
}

}  // namespace abibot
