#include "bot/jobs/base_push.hpp"

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/commands/review.hpp"
#include "bot/jobs/analysis.hpp"
#include "bot/jobs/commits.hpp"
#include "bot/sources/open_sources.hpp"

namespace abibot {
namespace {

/// A review without a network says something unless it is sure that no native pin moves, and it is quick.
bool may_move_pins(const Sources& offline, const GitRepository& repository, const std::string& from,
                   const std::string& to) {
  try {
    return !review(offline, repository, {.base = from, .head = to, .plan = false}).empty();
  } catch (const Error&) {
    return true;
  }
}

bool push_may_move_pins(const Sources& offline, const GitMirror& mirror, const std::string& before,
                        const std::string& after) {
  if (before.empty()) return true;
  try {
    const GitRepository repository = mirror.fetch_files({before, after});
    const std::string config(kRepositoryConfig);
    return repository.object_id(before, config) != repository.object_id(after, config) ||
           may_move_pins(offline, repository, before, after);
  } catch (const Error& error) {
    // After a forced push the remote may lack the commit before it.
    if (error.kind() != Error::Kind::absent) throw;
    return true;
  }
}

}  // namespace

std::string follow_push(const Job& job, const Event& push) {
  const std::vector<PullRequest> pulls = job.forge->open_pull_requests(push.pull.base_branch);
  if (pulls.empty()) return "no pull request is open on the branch";
  const GitMirror mirror = forge_mirror(job);
  const Commits tip = branch_commit(job, mirror, push.pull.base_branch);

  Settings settings = job.settings;
  settings.offline = true;
  std::optional<Sources> offline;
  try {
    offline.emplace(open_sources(settings, tip.repository, tip.head));
  } catch (const Error& error) {
    if (!is_config_fault(error)) throw;
    return std::string("nothing can be reviewed: ") + error.what();
  }
  if (!push_may_move_pins(*offline, mirror, push.pull.base, tip.head)) return "the push moves no native pin";

  const std::vector<std::string> heads = pushed_heads(mirror, pulls);
  const GitRepository repository = mirror.fetch_for_merges(tip.head, heads);
  std::size_t count = 0;
  for (const PullRequest& pull : pulls) {
    if (job.settings.stop.stop_requested()) throw Error("the work was stopped", Error::Kind::unavailable);
    if (has(heads, pull.head)) {
      const auto ancestor = repository.merge_base(tip.head, pull.head);
      if (!ancestor || !may_move_pins(*offline, repository, *ancestor, pull.head)) continue;
    }
    job.review_later(pull);
    ++count;
  }
  return std::to_string(count) + " of " + counted(pulls.size(), "pull request") + " to review again";
}

}  // namespace abibot
