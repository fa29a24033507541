#include "bot/jobs/fix.hpp"

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/jobs/pull_review.hpp"
#include "bot/render/markup.hpp"
#include "bot/sources/edits.hpp"

namespace abibot {
namespace {

/// For how many seconds a forge may go on showing the head before the commit.
constexpr int kSecondsToShowCommit = 10;
constexpr std::size_t kShownCommandsLimit = 8000;

[[noreturn]] void refuse_fix(const std::string& reason) {
  throw Error(reason, Error::Kind::usage);
}

/// The last line of the commit's message, by which a second run of the command knows it.
std::string fix_trailer(const Question& question) {
  return fmt::format("Abibot-Comment: {}", question.comment);
}

/// The repository that holds the branch. Write access to the base is no leave to have abibot push to another
/// repository: anyone can open a pull request from a branch that is not theirs.
std::unique_ptr<Forge> open_head_repository(const Job& job, const PullRequest& pull) {
  const Repository& base = job.forge->repository();
  if (lower(pull.head_repository) == lower(base.name)) return job.forge->account().open(base, job.settings.stop);
  if (!pull.maintainers_may_edit || lower(folder_of(pull.head_repository)) != lower(pull.author)) {
    refuse_fix(
        "the branch is in a fork whose owner does not allow edits by maintainers; apply the patch with `git apply`");
  }
  return job.forge->account().open({.name = pull.head_repository}, job.settings.stop);
}

NewCommit commit_of(const Question& question, const PullRequest& pull, const GitRepository& repository,
                    const Plan& plan) {
  const auto files = edited_files(repository, pull.head, plan.edits);
  if (!files) refuse_fix("the patch does not fit the bytes of the head's files; apply it by hand");
  NewCommit commit{.branch = pull.head_branch,
                   .parent = pull.head,
                   .parent_tree = repository.object_id(pull.head, "").value_or(""),
                   .message = fmt::format("Make the native pins fit together\n\nThis is the patch of abibot's review, "
                                          "committed at the request of {}.\n\n{}\n",
                                          plain(question.user), fix_trailer(question))};
  for (const auto& [path, bytes] : *files) {
    const GitFile file = repository.find_file(pull.head, path).value_or(GitFile{});
    commit.files.push_back({path, bytes, file.blob, file.executable});
  }
  return commit;
}

std::string push_fix(const Job& job, const PullRequest& pull, const NewCommit& commit) {
  try {
    const auto forge = open_head_repository(job, pull);
    const Branch branch = forge->branch(pull.head_branch);
    if (branch.tip != pull.head) refuse_fix("the branch has moved since the review");
    // abibot's user may be allowed more there than the person who asks.
    if (branch.is_protected) refuse_fix("the branch " + code(pull.head_branch) + " is protected");
    return forge->push_commit(commit);
  } catch (const ForgeError& error) {
    if (error.passing()) throw;
    refuse_fix(fmt::format(
        "the forge did not take the commit ({}). abibot needs the optional permission to write the contents of {}; "
        "without it, apply the patch with `git apply`",
        error.what(), code(pull.head_repository)));
  }
}

/// A push with the token of Actions starts no workflow, so the commit would otherwise get no check.
void review_commit_later(const Job& job, PullRequest pull, const std::string& commit) {
  for (int waited = 0; waited < kSecondsToShowCommit && job.forge->pull_request(pull.number).head == pull.head;
       ++waited) {
    pause_until(std::chrono::steady_clock::now() + std::chrono::seconds(1), job.settings.stop);
  }
  pull.head = commit;
  job.review_later(pull);
}

}  // namespace

std::string patch_digest(const Report& report) {
  return report.plan && !report.plan->edits.empty() ? sha256_hex(report.plan->patch).substr(0, 16) : "";
}

std::string answer_fix(const Question& question) {
  if (!question.arguments.empty()) refuse_fix("`fix` takes no arguments: it commits the review's whole patch");
  const Job& job = question.job;
  const PullRequest pull = job.forge->pull_request(question.pull.number);
  if (!pull.open) refuse_fix("the pull request is closed");
  if (trim(job.forge->commit_message(pull.head)).ends_with("\n" + fix_trailer(question))) {
    job.review_later(pull);
    return fmt::format("Committed the patch as {}.\n", pull.head);
  }

  const CommentRecord shown = review_record(*job.forge, pull.number);
  if (shown.reviewed != pull.head) {
    job.review_later(pull);
    refuse_fix("the comment shows no review of the newest commit yet; ask again once it does");
  }
  if (shown.patch.empty()) refuse_fix("the review has no patch that can be committed to this branch");
  const Analysis analysis = analyse_as_decided(job, pull_request_commits(job, pull), shown);
  const std::optional<Plan>& plan = analysis.report.plan;
  if (!plan || patch_digest(analysis.report) != shown.patch) {
    job.review_later(pull);
    refuse_fix(
        "the base or a source has changed since the review, and so has the patch; ask again after the next review");
  }

  const std::string commit = push_fix(job, pull, commit_of(question, pull, analysis.commits.repository, *plan));
  review_commit_later(job, pull, commit);
  std::string answer = fmt::format("Committed the patch as {}.\n", commit);
  if (!plan->commands.empty()) {
    answer += "\nPull it, run this, and push the result:\n\n" +
              markdown_block(shorten(join(plan->commands, "\n"), kShownCommandsLimit), "sh");
  }
  return answer;
}

}  // namespace abibot
