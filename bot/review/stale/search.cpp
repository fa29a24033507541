#include "bot/review/stale/search.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/stale/trial.hpp"

namespace abibot {
namespace {

/// A line that means another wheel for each CUDA major goes by the plain wheel's name.
std::string shown_name(const Track& track) {
  const bool varies = track.pin.kind == PinKind::wheel && track.library != nullptr &&
                      track.pin.name.starts_with(track.library->wheels.front() + "-cu");
  return varies ? track.library->wheels.front() : track.pin.name;
}

std::vector<std::string> names_of(const std::vector<const Environment*>& users) {
  std::vector<std::string> names;
  names.reserve(users.size());
  for (const Environment* user : users) names.push_back(user->target.name);
  return names;
}

/// The worst of several targets' trials.
struct Judgement : Trial {
  /// The targets in which it came out so.
  std::vector<const Environment*> users;
};

class UpdateSearch {
 public:
  UpdateSearch(const Readers& readers, const Project& project, const std::vector<Track>& tracks, const Track& track)
      : readers_(readers), project_(project), tracks_(tracks), track_(track) {}

  /// Newest first, until a release fits alone.
  void run(StalePin& result, std::vector<Unchecked>& unchecked) const {
    const std::size_t half = (track_.pin.kind == PinKind::image ? kImagesTried : kReleasesTried) / 2;
    const std::size_t count = track_.newer.size();
    const auto leave_open = [&](const std::string& what, const std::string& reason) {
      if (!result.open_question.empty()) return;
      result.open_question = reason;
      unchecked.push_back({fmt::format("whether {} fits", what), reason, result.targets});
    };
    for (std::size_t i = 0; i <= count; ++i) {
      if (i >= half && i + half < count) {
        leave_open("every release of " + code(result.name), fmt::format("only {} of {} were tried", 2 * half, count));
        continue;
      }
      const Candidate& release = i < count ? track_.newer[i] : track_.current;
      const Judgement trial = judge({{&track_, &release}});
      if (trial.result == Trial::Result::unknown) {
        leave_open(fmt::format("the {} {}", to_string(result.kind), code(result.name + " " + release.label)),
                   trial.reason);
      } else if (trial.result == Trial::Result::fits && trial.companions.empty()) {
        // That nothing newer fits is no answer while a newer release could not be tried.
        if (i < count || result.open_question.empty()) result.latest_compatible = release.label;
        if (i < count) result.gaps = trial.gaps;
        return;
      } else if (i < count) {
        result.blocked = release.label;
        result.blocker = why_blocked(trial);
        result.blocked_in = names_of(trial.users);
        if (result.together.empty()) find_joint_update(result, release, trial);
      }
    }
  }

 private:
  /// Tries the plan in every target that it touches.
  Judgement judge(const PinMoves& plan) const {
    std::map<const Environment*, PinMoves> parts;
    for (const auto& step : plan) {
      for (const Environment* user : step.first->users) parts[user].insert(step);
    }
    Judgement all;
    for (const auto& [user, part] : parts) {
      const Trial trial = try_plan(readers_, project_, *user, part);
      if (trial.result > all.result) all = {trial};
      if (trial.result == all.result && trial.reason == all.reason) all.users.push_back(user);
      for (const PinUpdate& companion : trial.companions) add_once(all.companions, companion);
      for (const std::string& gap : trial.gaps) add_once(all.gaps, gap);
    }
    return all;
  }

  static std::string why_blocked(const Trial& trial) {
    if (trial.result == Trial::Result::blocked) return trial.reason;
    std::vector<std::string> names;
    names.reserve(trial.companions.size());
    for (const PinUpdate& companion : trial.companions) names.push_back(code(companion.name + " " + companion.from));
    return "it does not go with " + prose_list(names);
  }

  /// Adds the target's pins that are party to the fault and have this release. False if there is none left.
  bool widen(PinMoves& plan, const Trial& trial, const Environment* user, const Candidate& release) const {
    const std::size_t size = plan.size();
    for (const Track& other : tracks_) {
      if (other.library != track_.library || !has(trial.parties, other.pin.kind) || !has(other.users, user)) continue;
      const auto same = std::ranges::find_if(other.newer, [&](const Candidate& each) {
        return each.version->without_local() == release.version->without_local();
      });
      if (same != other.newer.end()) plan.try_emplace(&other, &*same);
    }
    return plan.size() > size;
  }

  /// Sets the edits that make the release work, if moving other pins helps.
  void find_joint_update(StalePin& result, const Candidate& release, Judgement outcome) const {
    PinMoves plan = {{&track_, &release}};
    while (outcome.result == Trial::Result::blocked && widen(plan, outcome, outcome.users.front(), release)) {
      outcome = judge(plan);
    }
    if (outcome.result != Trial::Result::fits) return;
    result.together_gaps = outcome.gaps;
    std::vector<PinUpdate>& updates = result.together = outcome.companions;
    for (const auto& [moved, to] : plan) {
      updates.push_back({moved->pin.kind, shown_name(*moved), moved->locations, moved->current.label, to->label});
    }
    std::ranges::sort(updates);
  }

  const Readers& readers_;
  const Project& project_;
  const std::vector<Track>& tracks_;
  const Track& track_;
};

}  // namespace

StalePin search_updates(const Readers& readers, const Project& project, const std::vector<Track>& tracks,
                        const Track& track, std::vector<Unchecked>& unchecked) {
  StalePin result{.kind = track.pin.kind,
                  .name = shown_name(track),
                  .subject = subject_of(track.pin),
                  .locations = track.locations,
                  .targets = names_of(track.users),
                  .current = track.current,
                  .behind = track.newer.size(),
                  .open_question = track.unlisted};
  if (!track.unlisted.empty()) return result;
  result.latest = track.newer.empty() ? track.current : track.newer.front();
  if (track.users.empty()) {
    result.open_question = "it belongs to no target";
  } else {
    UpdateSearch(readers, project, tracks, track).run(result, unchecked);
  }
  return result;
}

}  // namespace abibot
