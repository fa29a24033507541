#include "bot/jobs/analysis.hpp"

#include <algorithm>

#include "analyzers/base/text/text.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/render.hpp"

namespace abibot {
namespace {

constexpr std::size_t kConfigProblemLimit = 1000;

/// Why the repository's configuration at a commit does not load; empty if it does.
std::string config_fault(const Job& job, const Commits& commits, const std::string& commit) {
  try {
    open_sources(job.settings, commits.repository, commit);
    return {};
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::unavailable) throw;
    return error.what();
  }
}

void note_config_problem(Analysis& analysis, std::string headline, const std::string& problem) {
  analysis.config_headline = std::move(headline);
  analysis.config_problem = shorten(problem, kConfigProblemLimit);
  analysis.report.unchecked.push_back({.what = std::string(kRepositoryConfig), .reason = analysis.config_problem});
}

bool is_only_about_config(const Analysis& analysis) {
  const Report& report = analysis.report;
  return !analysis.config_problem.empty() && report.unchecked.size() == 1 && report.findings.empty() &&
         report.pins.empty();
}

}  // namespace

Analysis analyse(const Job& job, const Commits& commits, ReviewRequest request) {
  const GitRepository& repository = commits.repository;
  const std::string path(kRepositoryConfig);
  const bool changes_config =
      repository.object_id(commits.merge_base, path) != repository.object_id(commits.head, path);
  const std::string head_fault = changes_config ? config_fault(job, commits, commits.head) : "";
  Analysis analysis{.commits = commits, .report = {.base = commits.merge_base, .head = commits.head}};

  std::optional<Sources> sources;
  try {
    sources.emplace(job_sources(job, repository, commits.base));
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::usage && error.kind() != Error::Kind::input) throw;
    // This throws if the fault is in the operator's file or credentials, which are not the pull request's concern.
    analysis.fail_on = Sources(job.settings, load_config(std::nullopt, job.settings.config_file)).config.fail_on;
    analysis.reviewed = false;
    const bool mends = changes_config && head_fault.empty();
    note_config_problem(analysis,
                        "Not reviewed: " + code(path) + " is broken on the base branch." +
                            (mends ? " This pull request mends it." : ""),
                        error.what());
    return analysis;
  }

  request.base = commits.merge_base;
  request.head = commits.head;
  analysis.report = review(*sources, repository, request);
  analysis.fail_on = sources->config.fail_on;
  if (!head_fault.empty()) {
    note_config_problem(
        analysis, "This pull request breaks " + code(path) + ". Once it is merged, nothing is reviewed.", head_fault);
  }
  return analysis;
}

std::string analysis_headline(const Analysis& analysis) {
  return is_only_about_config(analysis) ? analysis.config_headline : verdict_line(analysis.report);
}

std::string analysis_markdown(const Forge& forge, const Analysis& analysis, std::size_t limit, bool mention_commands) {
  std::string notice;
  if (!analysis.config_problem.empty()) {
    notice = "**" + markdown(analysis.config_headline) + "**\n\n" + markdown(analysis.config_problem) + "\n";
  }
  if (is_only_about_config(analysis)) return notice;
  const RenderOptions options{.limit = limit - std::min(limit, notice.size() + 1),
                              .files_url = forge.files_url(analysis.commits.head),
                              .mention_commands = mention_commands};
  return render(analysis.report, Format::markdown, options) + (notice.empty() ? "" : "\n" + notice);
}

}  // namespace abibot
