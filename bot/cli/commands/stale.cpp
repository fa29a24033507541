#include "bot/review/stale/stale.hpp"

#include <cstdio>

#include <fmt/format.h>

#include "bot/cli/command.hpp"
#include "bot/jobs/weekly_issue.hpp"
#include "bot/render/stale.hpp"
#include "bot/review/review.hpp"

namespace abibot {
namespace {

Exit print_stale_pins(const Arguments& arguments) {
  const GitRepository repository(arguments.value("--repo", "."));
  const std::string commit = repository.commit(arguments.value("--rev", "HEAD"));
  const Settings settings = arguments.settings();
  const StaleReport report = find_stale_pins(open_sources(settings, repository, commit), repository, commit);
  print(render_stale(report, arguments.format(), arguments.render_options()));
  if (arguments.has("--post")) {
    const WeeklyReport issue{render_stale(report, Format::markdown), report.has_news()};
    fmt::print(stderr, "abibot: {}\n", post_weekly_issue(settings, repository, issue));
  }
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
