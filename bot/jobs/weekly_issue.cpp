#include "bot/jobs/weekly_issue.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "bot/commands/stale.hpp"
#include "bot/jobs/commits.hpp"
#include "bot/jobs/own_text.hpp"
#include "bot/render/stale.hpp"

namespace abibot {
namespace {

constexpr const char* kStaleTitle = "Stale native pins";
/// How many of the open and of the closed issues and pull requests of abibot's user are looked at. A closed report
/// that lies further back is left alone, and a new one is opened.
constexpr std::size_t kOpenIssuesSearched = 9000;
constexpr std::size_t kClosedIssuesSearched = 1000;

/// All that are open, oldest first, else the newest that is closed.
std::vector<std::pair<Issue, OwnText>> weekly_issues(Forge& forge) {
  std::vector<std::pair<Issue, OwnText>> found;
  const auto visit = [&](const Issue& issue) {
    const auto own = read_own(forge, 0, {.author = issue.author, .body = issue.body});
    if (own && own->purpose == kStalePurpose) found.emplace_back(issue, *own);
    return issue.open || found.empty();
  };
  forge.each_own_issue(true, kOpenIssuesSearched, visit);
  if (found.empty()) forge.each_own_issue(false, kClosedIssuesSearched, visit);
  std::ranges::sort(found, {}, [](const auto& entry) { return entry.first.number; });
  return found;
}

}  // namespace

std::string publish_weekly_issue(Forge& forge, const StaleReport& report) {
  const std::string content = render_stale(report, Format::markdown, {.files_url = forge.files_url(report.commit)});
  const std::string body = own_body(forge, 0, kStalePurpose, content);
  const auto issues = weekly_issues(forge);
  // An attempt that got no answer can leave a second issue.
  for (const auto& [issue, own] : issues) {
    if (issue.number != issues.front().first.number) {
      forge.edit_issue({.number = issue.number, .body = issue.body, .open = false});
    }
  }
  if (!issues.empty()) {
    const auto& [issue, own] = issues.front();
    if (says_already(forge, own, content)) return fmt::format("issue {} is up to date", issue.number);
    forge.edit_issue({.number = issue.number, .body = body, .open = report.has_news()});
    return fmt::format("{} issue {}", report.has_news() ? "updated" : "closed", issue.number);
  }
  if (!report.has_news()) return "no pin is stale, so no issue was opened";
  return fmt::format("opened issue {}", forge.create_issue(kStaleTitle, body).number);
}

std::string report_stale_pins(const Job& job) {
  const Commits tip = default_branch_commit(job);
  const Sources sources = job_sources(job, tip.repository, tip.head);
  return publish_weekly_issue(*job.forge, find_stale_pins(sources, tip.repository, tip.head));
}

}  // namespace abibot
