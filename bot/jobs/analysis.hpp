#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "abibot/report.hpp"
#include "bot/commands/review.hpp"
#include "bot/jobs/commits.hpp"
#include "bot/jobs/consent.hpp"
#include "bot/jobs/job.hpp"
#include "bot/jobs/record.hpp"

namespace abibot {

/// A review of a pull request or a merge group, with what it takes to show it.
struct Analysis {
  Commits commits;
  Report report;
  FailOn fail_on = FailOn::error;
  CommentOn comment = CommentOn::always;
  /// Report prose on a configuration that is broken at the base or by the change. It is an unchecked item too.
  std::string config_headline;
  std::string config_problem;
  /// False if the base's configuration is broken.
  bool reviewed = true;
  /// A source is unavailable, and the check waits for the next try.
  bool pending = false;
};

/// Fills in the request's commits. A broken configuration in the repository is a result, not an Error.
/// `on_partial` gets what is known before an image is read for the first time.
Analysis analyse(const Job& job, const Commits& commits, ReviewRequest request, const Consent& consent,
                 const std::function<void(const Analysis&)>& on_partial = {});

/// With the waivers and hosts that the pull request's comment remembers.
Analysis analyse_as_decided(const Job& job, const Commits& commits, const CommentRecord& record,
                            ReviewRequest request = {});

/// Whether an Error from loading a configuration is the fault of its text.
bool is_config_fault(const Error& error);

/// One line of report prose.
std::string analysis_headline(const Analysis& analysis);
/// In at most `limit` bytes.
std::string analysis_markdown(const Forge& forge, const Analysis& analysis, std::size_t limit,
                              bool mention_commands = false);

}  // namespace abibot
