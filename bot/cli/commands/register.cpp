#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/cli/command.hpp"
#include "bot/render/markup.hpp"
#include "bot/service/registration.hpp"

namespace abibot {
namespace {

constexpr std::string_view kRegistrationAddress = "127.0.0.1:8081";

Exit run_register(const Arguments& arguments) {
  const auto folder = std::filesystem::absolute(arguments.value("--out"));
  const std::string page =
      register_app({.service_url = arguments.value("--url"),
                    .organization = arguments.value("--organization"),
                    .listen = arguments.value("--listen", kRegistrationAddress),
                    .folder = folder,
                    .forge = {.api_url = arguments.value("--api-url"), .offline = arguments.has("--offline")},
                    .on_ready = [](const std::string& url) { print("Open this in your browser: " + url + "\n"); }});
  print(fmt::format("The App is registered. Install it at {}, and start the service with:\n\n", plain(page)));
  for (const auto& [variable, file] :
       {std::pair{"APP_ID", "app-id"}, {"APP_KEY", "app.pem"}, {"WEBHOOK_SECRET", "webhook-secret"}}) {
    print(fmt::format("export ABIBOT_{}_FILE={}\n", variable, shell_quote((folder / file).string())));
  }
  return Exit::ok;
}

}  // namespace

Command register_command() {
  return {
      .name = "register",
      .summary = "Register a GitHub App for the service, through your browser",
      .options =
          {{.name = "--url", .value = "URL", .help = "Where GitHub will reach the service", .required = true},
           {.name = "--out", .value = "DIR", .help = "The folder for the App's id, key and secret", .required = true},
           {"--organization", "NAME", "The organisation to own the App (default: your own account)"},
           {"--listen", "HOST:PORT", fmt::format("Where your browser reaches this command ({})", kRegistrationAddress)},
           {"--api-url", "URL", "The API of GitHub Enterprise"}},
      .formats = {},
      .run = run_register};
}

}  // namespace abibot
