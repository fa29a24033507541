#include "bot/jobs/answers.hpp"

#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/commands/explain.hpp"
#include "bot/jobs/fix.hpp"
#include "bot/jobs/pull_review.hpp"
#include "bot/jobs/record.hpp"
#include "bot/jobs/try_arguments.hpp"
#include "bot/jobs/weekly_issue.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/render.hpp"

namespace abibot {
namespace {

Error refusal_of(const std::string& reason) {
  return Error(reason, Error::Kind::usage);
}

/// People put code marks around ids and pins.
std::string unmarked(std::string_view text) {
  return replace_all(text, "`", "");
}

Commits commits_of(const Question& question) {
  return pull_request_commits(question.job, current_pull_request(*question.job.forge, question.pull));
}

std::string id_in(std::string_view word) {
  return lower(replace_all(unmarked(word), ":", ""));
}

/// A review for the reply alone: the comment and the check always stand for the whole pull request as it is.
Analysis side_analysis(const Question& question, ReviewRequest request) {
  const CommentRecord record = review_record(*question.job.forge, question.pull.number);
  Analysis analysis = analyse_as_decided(question.job, commits_of(question), record, std::move(request));
  analysis.fail_on = FailOn::never;
  return analysis;
}

std::string side_review(const Question& question, ReviewRequest request) {
  return analysis_markdown(*question.job.forge, side_analysis(question, std::move(request)), question.limit);
}

void review_again(const Question& question, const Decision& decision) {
  const PublishedReview published = review_pull_request(question.job, question.pull, decision);
  if (published.analysis.pending) {
    question.job.review_later({.number = question.pull.number, .head = published.analysis.commits.head});
  }
  if (!published.refusal.empty()) throw Error(published.refusal, Error::Kind::usage);
}

std::string answer_recheck(const Question& question) {
  const std::string target = unmarked(question.arguments);
  if (split_words(target).size() > 1) throw refusal_of("`recheck` takes one target, group or glob at most");
  std::string answer = target.empty() ? "" : side_review(question, {.only_target = target});
  review_again(question, {.consent = question.job.forge->can_write(question.user).value_or(false)});
  return answer;
}

/// All that the review knows of one finding or unchecked item, of which the comment may show only a line.
std::string explain_id(const Question& question, const std::string& id) {
  const Report report = side_analysis(question, {}).report;
  require_known_id(report, id);
  std::string text;
  const auto add = [&](std::string_view start, const std::string& prose) {
    const std::string line = fmt::format("{}{}\n", start, markdown(shorten(prose, 2000)));
    if (!prose.empty() && text.size() + line.size() <= question.limit) text += line;
  };
  for (const Finding& finding : report.findings) {
    if (finding_id(finding) != id) continue;
    add("\n", fmt::format("{} ({} {}, {}): {}", finding.headline, to_string(finding.status),
                          to_string(finding.severity), code(to_string(finding.rule)), finding.message));
    add("- Targets: ", prose_list(finding.targets, "and", 40));
    add("- At: ", finding.location.file.empty() ? "" : code(to_string(finding.location)));
    for (const std::string& detail : finding.details) add("- ", detail);
    for (const std::string& source : finding.evidence) add("- Evidence: ", source);
    add("- Fix: ", finding.fix);
    add("- Waived: ", finding.waived.value_or(""));
  }
  for (const Unchecked& item : report.unchecked) {
    if (unchecked_id(item) != id) continue;
    add("\n", fmt::format("Not checked ({}): {}: {}", to_string(item.kind), item.what, item.reason));
    add("- Targets: ", prose_list(item.targets, "and", 40));
    add("- Waived: ", item.waived.value_or(""));
  }
  return text;
}

std::string answer_explain(const Question& question) {
  if (question.arguments.empty()) {
    throw refusal_of("paste the loader's or linker's error below `/abibot explain`, or give a finding's id");
  }
  const std::string id = id_in(trim(question.arguments));
  if (id.size() == 8 && parse_unsigned(id, 16)) return explain_id(question, id);
  const Commits commits = commits_of(question);
  const Consent consent(review_record(*question.job.forge, question.pull.number).hosts);
  const Sources sources = job_sources(question.job, commits.repository, commits.base, consent);
  return render(explain_in_repository(sources, commits.repository, commits.head, question.arguments), Format::markdown,
                {.limit = question.limit, .files_url = question.job.forge->files_url(commits.head)});
}

std::string answer_try(const Question& question) {
  return side_review(question, {.what_if = read_try_arguments(question.arguments)});
}

std::string answer_waive(const Question& question) {
  const std::vector<std::string_view> words = split_words(question.arguments);
  if (words.size() < 2) throw refusal_of("`waive` takes a finding's id and a reason");
  // The limit is on what is stored, so that all waivers fit in the comment's record.
  const std::string reason =
      question.job.forge->account().conceal(plain(trim(std::string_view(question.arguments).substr(words[0].size()))));
  if (reason.size() > kWaiverReasonLimit)
    throw refusal_of(fmt::format("a reason can have {} bytes", kWaiverReasonLimit));
  review_again(question,
               {WaiverChange{{.id = id_in(words[0]), .reason = fmt::format("{} (by {})", reason, question.user)}}});
  return {};
}

std::string answer_unwaive(const Question& question) {
  if (split_words(question.arguments).size() != 1) throw refusal_of("`unwaive` takes the id of one waived finding");
  review_again(question, {WaiverChange{.waiver = {.id = id_in(question.arguments)}, .taken_back = true}});
  return {};
}

std::string answer_report_recheck(const Question& question) {
  report_stale_pins(question.job);
  return {};
}

template <Event::Kind kPlace>
std::string answer_help(const Question& /*question*/) {
  constexpr std::array<const char*, 3> kWho = {"write access", "write access, or the author", "anyone"};
  std::vector<std::vector<std::string>> rows;
  for (const CommandHandler& handler : command_handlers(kPlace)) {
    rows.push_back({code(trim(fmt::format("{} {} {}", kCommandWord, handler.name, handler.arguments))),
                    std::string(handler.summary), kWho.at(static_cast<std::size_t>(handler.open_to))});
  }
  return markdown_table({"Command", "What it does", "Who"}, rows);
}

constexpr std::array<CommandHandler, 7> kPullHandlers = {{
    {"recheck", "[TARGET]", "Reviews again; with a target, also replies with that target's result", OpenTo::author,
     answer_recheck},
    {"explain", "ERROR or ID", "Explains a pasted loader or linker error, or a finding, for this pull request",
     OpenTo::author, answer_explain},
    {"try", "NAME==VERSION", "Replies with the review that a version, a range or an `IMAGE:TAG` would get",
     OpenTo::author, answer_try},
    {"fix", "", "Commits the review's patch to this branch", OpenTo::nobody, answer_fix},
    {"waive", "ID REASON", "Keeps a finding or an unchecked item from counting here; it stays visible", OpenTo::nobody,
     answer_waive},
    {"unwaive", "ID", "Takes a waiver back", OpenTo::nobody, answer_unwaive},
    {"help", "", "Shows this table", OpenTo::anyone, answer_help<Event::Kind::command>},
}};

constexpr std::array<CommandHandler, 2> kReportHandlers = {{
    {"recheck", "", "Brings this report up to date", OpenTo::nobody, answer_report_recheck},
    {"help", "", "Shows this table", OpenTo::anyone, answer_help<Event::Kind::stale_command>},
}};

}  // namespace

std::span<const CommandHandler> command_handlers(Event::Kind kind) {
  if (kind == Event::Kind::stale_command) return kReportHandlers;
  return kPullHandlers;
}

}  // namespace abibot
