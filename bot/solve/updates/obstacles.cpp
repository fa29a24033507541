#include "bot/solve/updates/obstacles.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/compare/difference.hpp"
#include "bot/compare/settle.hpp"
#include "bot/environment/stack.hpp"
#include "bot/rules/check.hpp"
#include "bot/rules/sdk_prose.hpp"
#include "bot/solve/obstacle.hpp"

namespace abibot {
namespace {

bool moves_kind(const Moves& moves, Move::Kind kind) {
  return std::ranges::count(moves, kind, &Move::kind) > 0;
}

/// What follows the first of `count` items.
std::string and_more(std::size_t count) {
  return count > 1 ? fmt::format(" (and {} more)", count - 1) : "";
}

bool is_older(const Sdk& a, const Sdk& b) {
  const auto version = [](const Sdk& sdk) { return parse_python_version(sdk.version); };
  const auto time = [](const Sdk& sdk) {
    return sdk.checkout ? sdk.checkout->repository.commit_time(sdk.checkout->commit) : 0;
  };
  return version(a) && version(b) ? version(a) < version(b) : time(a) < time(b);
}

/// What keeps the SDK and the wheel apart; empty if the newer only adds what no code is known to use.
std::string skew_between(const SdkFacts& facts, const Stack& stack, const Finding& skew) {
  const Sdk& built = *stack.sdk;
  const Sdk& run = *stack.wheel->sdk;
  const bool used = skew.severity == Severity::error;
  std::vector<const Change*> breaks;
  for (const Change& change : (is_older(built, run) ? facts.changes(built, run) : facts.changes(run, built)).changes) {
    if (change.impact == Impact::binary && (!used || change.entity == skew.entity)) breaks.push_back(&change);
  }
  if (!used && breaks.empty()) return {};
  return fmt::format("the SDK {} and the wheel {} differ in ABI{}: {}{}", built.label, stack.wheel->version,
                     used ? " where built code uses it" : ", though no code that was read uses it",
                     breaks.empty() ? "only one has " + code(skew.entity) : change_title(*breaks.front()),
                     used ? "" : and_more(breaks.size()));
}

/// With no crate or wheel to fit, all that is known of the code that uses an SDK is that it suits the current one.
void check_lone_sdk(Report& report, const SdkFacts& facts, const Stack& current, const Stack& next) {
  if (!current.sdk || !next.sdk || !next.crates.empty() || next.wheel || !next.unchecked.empty()) return;
  const HeaderChanges& changes = facts.changes(*current.sdk, *next.sdk);
  report.append(header_gaps(changes, next));
  const auto first = std::ranges::find(changes.changes, Impact::binary, &Change::impact);
  if (first == changes.changes.end()) return;
  report.findings.push_back(
      {.rule = Rule::header_change,
       .targets = {next.target},
       .subject = next.library->name,
       .headline = fmt::format("it breaks the ABI of {}, so all that uses it must be built again: {}{}",
                               current.sdk->label, change_title(*first),
                               and_more(std::ranges::count(changes.changes, Impact::binary, &Change::impact)))});
}

/// Makes the finding a new error, whose headline says why, if it stands in the way of the moves.
void weigh(Finding& finding, const Readers& readers, const Environment& after, const Moves& moves) {
  const bool is_new = finding.status == Status::added;
  const bool is_error = finding.severity == Severity::error;
  std::string reason;
  if (finding.rule == Rule::binding_does_not_compile || finding.rule == Rule::sdk_runtime_skew) {
    const Library& library = readers.config.libraries.at(finding.subject);
    const Stack stack = stack_of(readers, library, after);
    const bool of_crate = has(library.crates, finding.entity);
    const bool party =
        moves_kind(moves, Move::Kind::sdk) || moves_kind(moves, of_crate ? Move::Kind::crate : Move::Kind::wheel);
    if (!of_crate && (party || (is_new && is_error))) reason = skew_between(readers.sdks, stack, finding);
    if (of_crate && party && is_error) {
      reason = fmt::format("{} against the SDK {}{}", finding.headline, stack.sdk->label,
                           finding.details.empty() ? "" : ": " + finding.details.front());
    }
  } else {
    const auto is_party = [&](const Move& move) {
      return move.name == finding.subject || has(finding.related, move.name);
    };
    // Where no index has a wheel at all, its releases are taken from tags, and that is a gap of its own.
    const bool blocks_anyway = finding.rule != Rule::unresolvable && std::ranges::any_of(moves, is_party);
    const bool blocks = is_error ? is_new || blocks_anyway : is_new && finding.rule == Rule::cuda_mismatch;
    if (blocks) reason = obstacle_clause(finding);
  }
  finding.status = reason.empty() ? Status::existing : Status::added;
  if (reason.empty()) return;
  finding.severity = Severity::error;
  finding.headline = reason;
}

/// The noun phrase for an item that leaves the rest of the verdict standing; nothing if it leaves no verdict.
std::optional<std::string> gap_of(const Unchecked& item, const Config& config, const Environment& after,
                                  const Moves& moves) {
  switch (item.subject.kind) {
    case Subject::Kind::header:
      return item.kind == Unchecked::Kind::opaque || item.kind == Unchecked::Kind::malformed
                 ? std::optional(code(base_name(item.subject.name)))
                 : std::nullopt;
    case Subject::Kind::image:
      return moves_kind(moves, Move::Kind::image) ? std::nullopt
                                                  : std::optional<std::string>("the image, which was not read");
    case Subject::Kind::step:
      return item.kind == Unchecked::Kind::opaque ? std::optional(item.what) : std::nullopt;
    case Subject::Kind::distribution:
      for (const Move& move : moves) {
        const Library* library = config.library_of_wheel(move.name);
        const Installed* moved = library != nullptr ? after.wheel_of(*library) : after.find(move.name);
        if (move.kind != Move::Kind::wheel || moved == nullptr || !has(split_words(item.subject.name), moved->name))
          continue;
        // The tags that stand in for releases bring headers, which are evidence only beside an SDK.
        const bool has_sdk = library != nullptr && sdk_pin_of(after.target, *library) != nullptr;
        return has_sdk ? std::optional<std::string>("the wheel's own files") : std::nullopt;
      }
      return item.what;
    default:
      return std::nullopt;
  }
}

/// The pins are checked even where they stay as they are.
void widen_to_moves(Scope& scope, const Config& config, const Environment& after, const Moves& moves) {
  for (const Move& move : moves) {
    const Library* library = move.kind == Move::Kind::sdk     ? &config.libraries.at(move.name)
                             : move.kind == Move::Kind::crate ? config.library_of_crate(move.name)
                                                              : config.library_of_wheel(move.name);
    if (library != nullptr) add_once(scope.libraries, library);
    if (move.kind != Move::Kind::wheel || after.find(move.name) == nullptr || scope.moved.contains(move.name)) continue;
    scope.moved.insert(move.name);
    for (const auto& [name, distribution] : after.distributions) scope.affected.insert(name);
  }
}

Report try_in_target(const Readers& readers, const Environment& before, const Environment& after, const Moves& moves) {
  Scope scope = native_difference(readers, before, after, true).scope;
  widen_to_moves(scope, readers.config, after, moves);
  Report report = settle({check(readers, before, scope).findings}, check(readers, after, scope), true);
  try {
    for (Finding& finding : report.findings) weigh(finding, readers, after, moves);
    for (const Library* library : scope.libraries) {
      if (!scope.moved_sdks.contains(library->name)) continue;
      check_lone_sdk(report, readers.sdks, stack_of(readers, *library, before), stack_of(readers, *library, after));
    }
  } catch (const Error& error) {
    report.unchecked.push_back(unchecked_by(error, {Subject::Kind::sdk, moves.front().name}, title_of(moves.front())));
  }
  std::erase_if(report.unchecked, [&](const Unchecked& item) {
    const auto gap = gap_of(item, readers.config, after, moves);
    if (gap) add_once(report.remarks, *gap);
    return gap.has_value();
  });
  return report;
}

}  // namespace

std::vector<const Track*> tracks_of(const std::vector<Track>& tracks, const Move& move) {
  std::vector<const Track*> found;
  for (const Track& track : tracks) {
    if (!move.moves_a_pin() || track.pin.kind != pin_kind_of(move)) continue;
    const bool named =
        track.pin.name == move.name || (track.library != nullptr && has(track.library->wheels, move.name));
    const auto is_meant = [&](const Environment* user) { return has(move.targets, user->target.name); };
    if (named && std::ranges::any_of(track.users, is_meant)) found.push_back(&track);
  }
  return found;
}

std::optional<Judgement> try_update(const Readers& readers, const Snapshot& snapshot, const std::vector<Track>& tracks,
                                    const Moves& moves) {
  std::map<std::string, std::pair<const Environment*, Moves>> users;
  for (const Move& move : moves) {
    const auto moved = tracks_of(tracks, move);
    if (moved.empty()) return std::nullopt;
    for (const Track* track : moved) {
      for (const Environment* user : track->users)
        users.try_emplace(user->target.name, user, Moves()).first->second.second.push_back(move);
    }
  }
  Judgement judgement;
  std::vector<Report> parts;
  std::vector<std::string> gaps;
  for (const auto& [name, entry] : users) {
    const auto& [user, own] = entry;
    Snapshot tried{snapshot.checkout};
    for (const Move& move : own) {
      if (!move.value.empty()) tried.what_ifs.push_back({move.name, move.value, pin_kind_of(move)});
    }
    const Target& target = *std::ranges::find(snapshot.pins.targets, name, &Target::name);
    const Environments& after = judgement.environments[name] = environments_of(readers, tried, target);
    judgement.before[name] = {*user};
    parts.push_back(try_in_target(readers, *user, after.front(), own));
    for (const auto& gap : parts.back().remarks) add_once(gaps, gap);
  }
  judgement.report = merge_targets(parts);
  judgement.report.remarks = std::move(gaps);
  return judgement;
}

}  // namespace abibot
