#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/secrets/secrets.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/cli/command.hpp"
#include "bot/service/job_process.hpp"
#include "bot/service/runner.hpp"
#include "bot/service/service.hpp"

namespace abibot {
namespace {

std::int64_t serve_number(const Arguments& arguments, std::string_view name, std::uint64_t otherwise,
                          std::uint64_t least, std::uint64_t most) {
  const auto number = arguments.has(name) ? parse_unsigned(arguments.value(name)) : otherwise;
  if (!number || *number < least || *number > most) {
    throw Error(fmt::format("{} must be a number from {} to {}", name, least, most), Error::Kind::usage);
  }
  return static_cast<std::int64_t>(*number);
}

Exit run_serve(const Arguments& arguments) {
  ServiceOptions options;
  options.listen = arguments.value("--listen");
  options.state = arguments.value("--state");
  options.settings = arguments.settings();
  options.settings.progress = nullptr;
  options.settings.consent = nullptr;
  if (options.settings.cache_dir.empty()) options.settings.cache_dir = options.state / "cache";
  if (is_job_process()) serve_one_job(options.settings);

  options.database = arguments.value("--database", read_secret("ABIBOT_DATABASE_URL"));
  keep_secrets_in(options.database);
  options.limits.time =
      std::chrono::seconds(serve_number(arguments, "--job-time", options.limits.time.count(), 1, 86400));
  options.workers = serve_number(arguments, "--workers", options.workers, 0, 256);
  options.limits.attempts = serve_number(arguments, "--attempts", options.limits.attempts, 1, 1000);
  options.drain = std::chrono::seconds(serve_number(arguments, "--drain", options.drain.count(), 0, 86400));
  options.forge = {.kind = arguments.value("--forge") == "gitea" ? ForgeKind::gitea : ForgeKind::github,
                   .api_url = arguments.value("--api-url"),
                   .credentials = read_forge_credentials(),
                   .offline = options.settings.offline};
  options.webhook_secret = read_secret("ABIBOT_WEBHOOK_SECRET");
  if (options.webhook_secret.empty()) {
    throw Error("set ABIBOT_WEBHOOK_SECRET or ABIBOT_WEBHOOK_SECRET_FILE: without it anyone could send deliveries",
                Error::Kind::usage);
  }
  if (options.workers > 0 && options.forge.credentials.empty()) {
    throw Error("set ABIBOT_TOKEN, or ABIBOT_APP_ID and ABIBOT_APP_KEY_FILE: without them nothing can be posted",
                Error::Kind::usage);
  }
  serve(options);
  return Exit::ok;
}

}  // namespace

Command serve_command() {
  const ServiceOptions defaults;
  return {
      .name = "serve",
      .summary = "Receive webhooks and review pull requests",
      .options =
          {{.name = "--listen", .value = "HOST:PORT", .help = "Where to answer, behind a proxy", .required = true},
           {.name = "--state", .value = "DIR", .help = "The folder for jobs and the cache", .required = true},
           {.name = "--forge", .value = "FORGE", .help = "The kind of forge (github)", .choices = {"github", "gitea"}},
           {"--api-url", "URL", "The API of GitHub Enterprise or Gitea"},
           {"--database", "URL", "A PostgreSQL queue to share with other machines"},
           {"--workers", "N", fmt::format("Jobs at a time; 0 only receives ({})", defaults.workers)},
           {"--attempts", "N", fmt::format("Attempts before a job is given up ({})", defaults.limits.attempts)},
           {"--job-time", "SECONDS",
            fmt::format("Time after which a job is stopped ({})", defaults.limits.time.count())},
           {"--drain", "SECONDS", fmt::format("Time for running jobs after SIGTERM ({})", defaults.drain.count())}},
      .formats = {},
      .run = run_serve};
}

}  // namespace abibot
