#include "bot/jobs/answers.hpp"

#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/jobs/pull_review.hpp"
#include "bot/jobs/record.hpp"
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

/// A review for the reply alone: the comment and the check always stand for the whole pull request as it is.
std::string side_review(const Question& question, ReviewRequest request) {
  request.waivers = command_waivers(*question.job.forge, question.pull.number);
  return analysis_markdown(*question.job.forge, analyse(question.job, commits_of(question), std::move(request)),
                           question.limit);
}

void review_again(const Question& question, const std::optional<Waiver>& waiver) {
  const PublishedReview published = review_pull_request(question.job, question.pull, waiver);
  if (!published.refusal.empty()) throw Error(published.refusal, Error::Kind::usage);
}

std::string answer_recheck(const Question& question) {
  const std::string target = unmarked(question.arguments);
  if (split_words(target).size() > 1) throw refusal_of("`recheck` takes one target, group or glob at most");
  std::string answer = target.empty() ? "" : side_review(question, {.only_target = target});
  review_again(question, std::nullopt);
  return answer;
}

std::string answer_explain(const Question& question) {
  if (question.arguments.empty()) throw refusal_of("paste the loader's or linker's error below `/abibot explain`");
  const Commits commits = commits_of(question);
  const Sources sources = job_sources(question.job, commits.repository, commits.base);
  return render(explain_in_repository(sources, commits.repository, commits.head, question.arguments), Format::markdown,
                {.limit = question.limit, .files_url = question.job.forge->files_url(commits.head)});
}

std::string answer_try(const Question& question) {
  const std::string spaced = replace_all(replace_all(unmarked(question.arguments), "==", " == "), ",", " ");
  const std::vector<std::string_view> words = split_words(spaced);
  ReviewRequest request;
  for (std::size_t at = 0; at + 2 < words.size() && words[at + 1] == "=="; at += 3) {
    request.what_if.push_back({std::string(words[at]), std::string(words[at + 2])});
  }
  if (words.empty() || request.what_if.size() * 3 != words.size())
    throw refusal_of("`try` takes one or more `NAME==VERSION`");
  return side_review(question, request);
}

std::string answer_waive(const Question& question) {
  const std::vector<std::string_view> words = split_words(question.arguments);
  if (words.size() < 2) throw refusal_of("`waive` takes a finding's id and a reason");
  const std::string_view reason = trim(std::string_view(question.arguments).substr(words[0].size()));
  if (reason.size() > kWaiverReasonLimit)
    throw refusal_of(fmt::format("a reason can have {} bytes", kWaiverReasonLimit));
  const std::string concealed = question.job.forge->account().conceal(plain(reason));
  review_again(question, Waiver{.id = lower(replace_all(unmarked(words[0]), ":", "")),
                                .reason = fmt::format("{} (by {})", concealed, question.user)});
  return {};
}

std::string answer_help(const Question& /*question*/) {
  std::vector<std::vector<std::string>> rows;
  for (const CommandHandler& handler : command_handlers()) {
    rows.push_back({code(trim(fmt::format("{} {} {}", kCommandWord, handler.name, handler.arguments))),
                    std::string(handler.summary),
                    handler.open_to_author ? "write access, or the author" : "write access"});
  }
  return markdown_table({"Command", "What it does", "Who"}, rows);
}

constexpr std::array<CommandHandler, 5> kCommandHandlers = {{
    {"recheck", "[TARGET]", "Reviews again; with a target, also replies with that target's result", true,
     answer_recheck},
    {"explain", "ERROR", "Explains a pasted loader or linker error with what this pull request installs", true,
     answer_explain},
    {"try", "NAME==VERSION", "Replies with the review that this version would get", false, answer_try},
    {"waive", "ID REASON", "Keeps a finding from counting in this pull request; it stays visible", false, answer_waive},
    {"help", "", "Shows this table", false, answer_help},
}};

}  // namespace

std::span<const CommandHandler> command_handlers() {
  return kCommandHandlers;
}

}  // namespace abibot
