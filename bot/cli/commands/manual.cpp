#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/cli/command.hpp"

namespace abibot {
namespace {

constexpr std::string_view kManualHead = R"(.TH ABIBOT 1
.SH NAME
abibot \- ABI review for pull requests that move version pins
.SH SYNOPSIS
.B abibot
.I COMMAND
.RI [ OPTION ]...
.SH DESCRIPTION
abibot reads the pins that a change moves and says, for each image that the project ships, whether its SDK, crate,
wheels and base image still fit together. It builds nothing and runs nothing that it reads.
.SH COMMANDS
)";

constexpr std::string_view kManualTail = R"(.SH EXIT STATUS
0 nothing failed; 1 a new error; 2 a wrong call or configuration; 3 no error, but something is unchecked.
.SH ENVIRONMENT
.TP
.BR ABIBOT_TOKEN ", " GITHUB_TOKEN
The forge's token.
.TP
.BR ABIBOT_APP_ID ", " ABIBOT_APP_KEY_FILE
A GitHub App's id and private key.
.TP
.B ABIBOT_WEBHOOK_SECRET
The secret that signs deliveries.
.TP
.B NO_COLOR
Turns colours off.
.SH FILES
.TP
.I .github/abibot.yaml
A repository's configuration, read at the base commit.
.TP
.I ~/.cache/abibot
The cache, which may be deleted at any time.
)";

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(text, "\\", "\\e"), "-", "\\-");
}

Exit print_manual(const Arguments& /*arguments*/) {
  std::string page(kManualHead);
  for (const auto& command : all_commands()) {
    page += fmt::format(".SS {}\n{}.\n", command.name, roff(command.summary));
    for (const auto& option : command.options) {
      const auto value = option.choices.empty() ? option.value : join(option.choices, "|");
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.name), roff(value), roff(option.help));
    }
  }
  print(page + std::string(kManualTail));
  return Exit::ok;
}

}  // namespace

Command manual_command() {
  return {.name = "manual", .summary = "Print the man page", .formats = {}, .run = print_manual};
}

}  // namespace abibot
