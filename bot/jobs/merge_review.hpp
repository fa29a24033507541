#pragma once

#include <string>

#include "abibot/report.hpp"
#include "bot/commands/review.hpp"
#include "bot/jobs/commits.hpp"

namespace abibot {

/// The two commits that a review compares.
struct ComparedCommits {
  /// The base and the result of merging the head into it; the merge base and the head if they conflict.
  std::string before;
  std::string after;
  bool conflict = false;
};

ComparedCommits compared_commits(const Commits& commits);

/// Reviews what would be merged, and fills in the request's commits. The report, and a partial one too, names real
/// commits and has the head's lines.
Report review_commits(const Sources& sources, const Commits& commits, const ComparedCommits& compared,
                      ReviewRequest request = {});

/// A report on the compared commits as the author needs it: with remarks on what was compared, and with its locations
/// and its plan moved from the merge to the head. A plan that needs the base's changes keeps its patch alone.
Report seen_from_head(Report report, const Commits& commits, const ComparedCommits& compared);

}  // namespace abibot
