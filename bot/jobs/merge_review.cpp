#include "bot/jobs/merge_review.hpp"

#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/sources/edits.hpp"

namespace abibot {
namespace {

/// The head as its author has it.
const std::string& authors_commit(const Commits& commits) {
  return commits.uncommitted.empty() ? commits.head : commits.uncommitted;
}

/// Follows places from the merge to the head.
class HeadLines {
 public:
  HeadLines(const GitRepository& repository, std::string merge, std::string head)
      : repository_(repository), merge_(std::move(merge)), head_(std::move(head)) {}

  void move(Finding& finding) {
    const Location found = follow(finding.location);
    if (found.line == 0 && found != finding.location) {
      finding.evidence.push_back(code(to_string(finding.location)) + " comes from the base, and is not in the head.");
    }
    finding.location = found;
    if (!move(finding.suggestions)) finding.suggestions.clear();
  }

  void move(Plan& plan) {
    if (plan.edits.empty()) return;
    if (const auto files = move(plan.edits) ? edited_files(repository_, head_, plan.edits) : std::nullopt) {
      plan.patch = repository_.patch(head_, repository_.commit_edits(head_, *files));
    } else {
      plan.edits.clear();
      plan.notes.emplace_back("The patch changes lines that come from the base: merge the base first, or rebase.");
    }
  }

 private:
  /// An empty location if only the merge has the file.
  const Location& follow(const Location& location) {
    const auto [entry, added] = followed_.try_emplace(location, location);
    // A place outside the repository, such as in an image, stays as it is.
    if (added && repository_.find_file(merge_, location.file)) {
      entry->second = repository_.follow(merge_, head_, location).value_or(Location{});
    }
    return entry->second;
  }

  /// False if the head lacks a line that is edited.
  bool move(std::vector<Suggestion>& edits) {
    for (Suggestion& edit : edits) {
      edit.location = follow(edit.location);
      if (edit.location.line == 0) return false;
    }
    return true;
  }

  const GitRepository& repository_;
  std::string merge_;
  std::string head_;
  std::map<Location, Location> followed_;
};

}  // namespace

ComparedCommits compared_commits(const Commits& commits) {
  if (commits.closed) return {commits.merge_base, commits.head};
  if (!commits.trial_merge.empty()) return {commits.base, commits.trial_merge};
  if (auto merge = commits.repository.commit_merge(commits.base, authors_commit(commits)))
    return {commits.base, *merge};
  return {commits.merge_base, authors_commit(commits), true};
}

Report review_commits(const Sources& sources, const Commits& commits, const ComparedCommits& compared,
                      ReviewRequest request) {
  request.base = compared.before;
  request.head = compared.after;
  if (request.on_partial) {
    request.on_partial = [&, tell = std::move(request.on_partial)](const Report& so_far) {
      tell(seen_from_head(so_far, commits, compared));
    };
  }
  return seen_from_head(review(sources, commits.repository, request), commits, compared);
}

Report seen_from_head(Report report, const Commits& commits, const ComparedCommits& compared) {
  report.base = compared.before;
  report.head = commits.head;
  if (!commits.uncommitted.empty()) {
    const std::size_t count = commits.repository.changed_paths(commits.head, commits.uncommitted).size();
    report.remarks.push_back("This includes uncommitted changes to " + counted(count, "file") + ".");
  }
  if (!commits.work_tree_fault.empty()) {
    report.remarks.push_back("Uncommitted changes are left out: " + commits.work_tree_fault + ".");
  }
  if (compared.conflict) {
    report.remarks.push_back(fmt::format(
        "The head conflicts with the base {}, so it was compared with their merge base. What they do together is not "
        "known until the conflict is resolved.",
        code(commits.base.substr(0, 10))));
  }
  if (compared.after == authors_commit(commits)) return report;
  HeadLines lines(commits.repository, compared.after, authors_commit(commits));
  for (Finding& finding : report.findings) {
    // A finding that is fixed has its place in the base.
    if (finding.status != Status::fixed) lines.move(finding);
  }
  if (report.plan) lines.move(*report.plan);
  return report;
}

}  // namespace abibot
