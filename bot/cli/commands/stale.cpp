#include "bot/commands/stale.hpp"

#include <cstdio>
#include <optional>

#include <fmt/format.h>

#include "bot/cli/command.hpp"
#include "bot/commands/review.hpp"
#include "bot/jobs/standalone.hpp"
#include "bot/jobs/weekly_issue.hpp"
#include "bot/jobs/workflow.hpp"
#include "bot/render/stale.hpp"

namespace abibot {
namespace {

Exit print_stale_pins(const Arguments& arguments) {
  const GitRepository repository(arguments.value("--repo", "."));
  const std::string commit = repository.commit(arguments.value("--rev", "HEAD"));
  const Settings settings = arguments.settings();
  std::optional<Job> job;
  if (arguments.has("--post")) job = open_standalone_job(repository_at_hand(repository), settings, true);
  const Sources sources = job ? job_sources(*job, repository, commit) : open_sources(settings, repository, commit);
  const StaleReport report = find_stale_pins(sources, repository, commit);
  const std::string text = render_stale(report, arguments.format(), arguments.render_options());
  print(in_workflow() ? without_workflow_commands(text) : text);
  if (job) with_retries(*job, [&] { print_error("abibot: " + publish_weekly_issue(*job->forge, report) + "\n"); });
  if (job && in_workflow()) pass_workflow_step();
  return report.standing.unchecked.empty() ? Exit::ok : Exit::incomplete;
}

}  // namespace

Command stale_command() {
  return {.name = "stale",
          .summary = "Report which native pins are behind, and how far each can move",
          .options = {{"--repo", "DIR", "The repository (default: the current folder)"},
                      {"--rev", "REV", "The commit to read (default: HEAD)"},
                      {"--post", "", "Create or edit the repository's issue of stale pins"}},
          .run = print_stale_pins};
}

}  // namespace abibot
