#include "bot/jobs/weekly_issue.hpp"

#include <fmt/format.h>

#include "bot/jobs/commits.hpp"
#include "bot/jobs/own_text.hpp"
#include "bot/render/stale.hpp"
#include "bot/review/stale/stale.hpp"

namespace abibot {
namespace {

constexpr std::string_view kStalePurpose = "stale";
constexpr const char* kStaleTitle = "Stale native pins";

}  // namespace

std::string publish_weekly_issue(Forge& forge, const StaleReport& report) {
  const std::string content = render_stale(report, Format::markdown, {.files_url = forge.files_url(report.commit)});
  const std::string body = own_body(forge, 0, kStalePurpose, content);
  std::string done;
  for (const Issue& issue : forge.issues(forge.own_login())) {
    const auto own = read_own(forge, 0, {.author = issue.author, .body = issue.body});
    if (!own || own->purpose != kStalePurpose) continue;
    if (!done.empty()) {
      // An attempt that got no answer can leave a second issue.
      if (issue.open) forge.edit_issue({.number = issue.number, .body = issue.body, .open = false});
    } else if (says_already(forge, *own, content)) {
      done = fmt::format("issue {} is up to date", issue.number);
    } else {
      forge.edit_issue({.number = issue.number, .body = body, .open = report.has_news()});
      done = fmt::format("{} issue {}", report.has_news() ? "updated" : "closed", issue.number);
    }
  }
  if (!done.empty()) return done;
  if (!report.has_news()) return "no pin is stale, so no issue was opened";
  return fmt::format("opened issue {}", forge.create_issue(kStaleTitle, body).number);
}

std::string report_stale_pins(const Job& job) {
  const Commits tip = default_branch_commit(job);
  const Sources sources = job_sources(job, tip.repository, tip.head);
  return publish_weekly_issue(*job.forge, find_stale_pins(sources, tip.repository, tip.head));
}

}  // namespace abibot
