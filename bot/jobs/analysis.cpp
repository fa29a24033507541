#include "bot/jobs/analysis.hpp"

#include <algorithm>

#include "analyzers/base/text/text.hpp"
#include "bot/jobs/check.hpp"
#include "bot/jobs/merge_review.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/render.hpp"
#include "bot/sources/open_sources.hpp"

namespace abibot {
namespace {

constexpr std::size_t kConfigProblemLimit = 1000;
constexpr std::size_t kAwaitedNameLimit = 200;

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
  analysis.report.unchecked.push_back({.what = std::string(kRepositoryConfig),
                                       .reason = analysis.config_problem,
                                       .kind = Unchecked::Kind::malformed,
                                       .subject = {Subject::Kind::file, std::string(kRepositoryConfig)}});
}

bool is_only_about_config(const Analysis& analysis) {
  const Report& report = analysis.report;
  return !analysis.config_problem.empty() && report.unchecked.size() == 1 && report.findings.empty() &&
         report.pins.empty();
}

/// Why the check waits, or fails without an error; empty if it does neither.
std::string outage_sentence(const Analysis& analysis) {
  const Unchecked* item = awaited_item(analysis.report, analysis.fail_on);
  if (item == nullptr) return {};
  return (analysis.pending ? "Waiting for a source that is unavailable, to check "
                           : "A source is unavailable, so abibot could not check ") +
         shorten(item->what, kAwaitedNameLimit) + ".";
}

}  // namespace

Analysis analyse(const Job& job, const Commits& commits, ReviewRequest request, const Consent& consent,
                 const std::function<void(const Analysis&)>& on_partial) {
  const GitRepository& repository = commits.repository;
  const std::string path(kRepositoryConfig);
  const ComparedCommits compared = compared_commits(commits);
  const bool changes_config = repository.object_id(compared.before, path) != repository.object_id(compared.after, path);
  const std::string head_fault = changes_config ? config_fault(job, commits, compared.after) : "";
  Analysis analysis{.commits = commits, .report = {.base = compared.before, .head = commits.head}};

  std::optional<Sources> sources;
  try {
    sources.emplace(job_sources(job, repository, commits.base, consent));
  } catch (const Error& error) {
    if (!is_config_fault(error)) throw;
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

  analysis.fail_on = sources->config.fail_on;
  analysis.comment = sources->config.comment;
  if (on_partial) {
    request.on_partial = [&](const Report& report) {
      // What is still to be read is no outage, so the partial analysis blocks nothing.
      on_partial({.commits = commits, .report = report, .fail_on = FailOn::never, .comment = analysis.comment});
    };
  }
  analysis.report = review_commits(*sources, commits, compared, std::move(request));
  analysis.pending = job.may_wait && awaited_item(analysis.report, analysis.fail_on) != nullptr;
  if (!head_fault.empty()) {
    note_config_problem(
        analysis, "This pull request breaks " + code(path) + ". Once it is merged, nothing is reviewed.", head_fault);
  }
  return analysis;
}

Analysis analyse_as_decided(const Job& job, const Commits& commits, const CommentRecord& record,
                            ReviewRequest request) {
  request.waivers = record.waivers;
  return analyse(job, commits, std::move(request), Consent(record.hosts));
}

bool is_config_fault(const Error& error) {
  return error.kind() == Error::Kind::usage || error.kind() == Error::Kind::input || error.kind() == Error::Kind::limit;
}

std::string analysis_headline(const Analysis& analysis) {
  if (std::string outage = outage_sentence(analysis); !outage.empty()) return outage;
  return is_only_about_config(analysis) ? analysis.config_headline : verdict_line(analysis.report);
}

std::string analysis_markdown(const Forge& forge, const Analysis& analysis, std::size_t limit, bool mention_commands) {
  std::string notice;
  if (!analysis.config_problem.empty()) {
    notice = "**" + markdown(analysis.config_headline) + "**\n\n" + markdown(analysis.config_problem) + "\n";
  }
  if (is_only_about_config(analysis)) return notice;
  std::string outage = outage_sentence(analysis);
  if (!outage.empty()) {
    outage = "**" + markdown(outage) + "** " +
             (analysis.pending ? "⏳" : "The check fails until `/abibot recheck` gets an answer.") + "\n\n";
  }
  const RenderOptions options{.limit = limit - std::min(limit, outage.size() + notice.size() + 1),
                              .files_url = forge.files_url(analysis.commits.head),
                              .mention_commands = mention_commands};
  return outage + render(analysis.report, Format::markdown, options) + (notice.empty() ? "" : "\n" + notice);
}

}  // namespace abibot
