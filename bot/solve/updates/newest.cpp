#include "bot/solve/updates/newest.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/compare/pairs.hpp"
#include "bot/solve/mend.hpp"
#include "bot/solve/obstacle.hpp"
#include "bot/solve/updates/obstacles.hpp"

namespace abibot {
namespace {

/// A line that means another wheel for each CUDA major goes by the plain wheel's name.
std::string shown_name(const Track& track) {
  const bool varies = track.pin.kind == PinKind::wheel && track.library != nullptr &&
                      track.pin.name.starts_with(track.library->wheels.front() + "-cu");
  return varies ? track.library->wheels.front() : track.pin.name;
}

class UpdateSearch {
 public:
  UpdateSearch(const Readers& readers, const Snapshot& snapshot, const std::vector<Track>& tracks, const Track& track,
               StalePin& result)
      : readers_(readers),
        snapshot_(snapshot),
        tracks_(tracks),
        track_(track),
        result_(result),
        judge_([this](const Moves& moves) { return try_update(readers_, snapshot_, tracks_, moves); }) {}

  /// Newest first, until a release fits alone. The last one to be tried is the current one.
  void run(std::vector<Unchecked>& unchecked) {
    const std::size_t half = (track_.pin.kind == PinKind::image ? kImagesTried : kReleasesTried) / 2;
    const std::size_t count = track_.newer.size();
    const auto leave_open = [&](const std::string& what, const std::string& reason, Unchecked::Kind kind) {
      if (!result_.open_question.empty()) return;
      result_.open_question = reason;
      unchecked.push_back(
          {fmt::format("whether {} fits", what), reason, result_.targets, kind, {Subject::Kind::other, result_.name}});
    };
    for (std::size_t i = 0; i <= count; ++i) {
      if (i >= half && i + half < count) {
        leave_open("every release of " + code(result_.name), fmt::format("only {} of {} were tried", 2 * half, count),
                   Unchecked::Kind::limit);
        continue;
      }
      const std::string& label = (i < count ? track_.newer[i] : track_.current).label;
      const Moves update = {{move_kind_of(track_.pin.kind), track_.pin.name, i < count ? label : "", result_.targets}};
      const Judgement trial = judge_(update).value();
      auto errors = trial.report.findings;
      std::erase_if(errors, std::not_fn(is_new_error));
      if (errors.empty() && i < count) errors = unmet_requirements(trial, update);
      if (!errors.empty()) {
        if (i < count) note_blocked(update, trial, errors);
      } else if (const auto& items = trial.report.unchecked; !items.empty()) {
        leave_open(fmt::format("the {} {}", to_string(result_.kind), code(result_.name + " " + label)),
                   items.front().what + ": " + items.front().reason, items.front().kind);
      } else {
        // That nothing newer fits is no answer while a newer release could not be tried.
        if (i < count || result_.open_question.empty()) result_.latest_compatible = label;
        if (i < count) result_.gaps = trial.report.remarks;
        if (i < count) result_.plan = tried_plan(update);
        return;
      }
    }
  }

 private:
  void note_blocked(const Moves& update, const Judgement& trial, const std::vector<Finding>& errors) {
    result_.blocked = update.front().value;
    result_.blocker = errors.front().headline;
    result_.blocked_in = errors.front().targets;
    if (!result_.together.empty()) return;
    const Solution joint = search(readers_, trial, judge_, {update, Preference::forward, false});
    if (joint.moves.empty() || !joint.after.unchecked.empty()) return;

    Moves all = update;
    extend(all, joint.moves);
    for (const Move& move : all) {
      for (const Track* moved : tracks_of(tracks_, move)) {
        add_once(result_.together,
                 PinUpdate{moved->pin.kind, shown_name(*moved), moved->locations, moved->current.label, move.value});
      }
    }
    std::ranges::sort(result_.together);
    result_.together_gaps = joint.after.remarks;
    result_.together_plan = tried_plan(all);
  }

  /// The patch of the moves, if a pull request with it gets no error.
  std::optional<Plan> tried_plan(const Moves& moves) const {
    const auto review = [&](const Snapshot& edited) { return compare(readers_, snapshot_, edited); };
    const auto judgement = review_moves(readers_, snapshot_, review, moves);
    if (!judgement || std::ranges::any_of(judgement->report.findings, is_new_error)) return std::nullopt;
    return plan_of(readers_.config, snapshot_, moves);
  }

  const Readers& readers_;
  const Snapshot& snapshot_;
  const std::vector<Track>& tracks_;
  const Track& track_;
  StalePin& result_;
  Judge judge_;
};

}  // namespace

StalePin newest_update(const Readers& readers, const Snapshot& snapshot, const std::vector<Track>& tracks,
                       const Track& track, std::vector<Unchecked>& unchecked) {
  StalePin result{.kind = track.pin.kind,
                  .name = shown_name(track),
                  .subject = subject_of(track.pin),
                  .locations = track.locations,
                  .current = track.current,
                  .behind = track.newer.size(),
                  .open_question = track.unlisted};
  for (const Environment* user : track.users) result.targets.push_back(user->target.name);
  if (!track.unlisted.empty()) return result;
  result.latest = track.newer.empty() ? track.current : track.newer.front();
  if (track.users.empty()) {
    result.open_question = "it belongs to no target";
  } else {
    UpdateSearch(readers, snapshot, tracks, track, result).run(unchecked);
  }
  return result;
}

}  // namespace abibot
