#include "bot/review/review.hpp"

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/base/text/today.hpp"
#include "bot/builds/repository.hpp"
#include "bot/review/pin_states.hpp"
#include "bot/review/settle.hpp"
#include "bot/review/target_review.hpp"

namespace abibot {
namespace {

void choose_targets(RepositoryPins& pins, const std::string& wanted) {
  if (wanted.empty()) return;
  std::vector<std::string> names;
  names.reserve(pins.targets.size());
  for (const auto& target : pins.targets) names.push_back(target.name);
  std::erase_if(pins.targets,
                [&](const Target& target) { return target.group != wanted && !glob_match(wanted, target.name); });
  if (!pins.targets.empty()) return;
  const auto nearest = nearest_word(wanted, names);
  throw Error("there is no target " + code(wanted) +
                  (nearest         ? "; did you mean " + code(*nearest) + "?"
                   : names.empty() ? ""
                                   : "; there are " + prose_list(names, "and", 20)),
              Error::Kind::usage);
}

void try_versions(RepositoryPins& pins, const std::vector<WhatIf>& what_ifs, const Config& config) {
  for (const auto& what_if : what_ifs) {
    bool found = false;
    for (auto& target : pins.targets) found = apply_what_if(target, what_if, config) || found;
    if (!found) throw Error("no target pins " + code(what_if.name), Error::Kind::usage);
  }
}

/// `lock-mismatch` for the libraries and native wheels that move, and the files that could not be read.
Report review_manifests(const RepositoryPins& base, const RepositoryPins& head, const Moves& moves,
                        const Config& config, const std::vector<std::string>& changed) {
  std::set<std::string> moved;
  for (const auto& change : moves.targets) {
    for (const auto& pin : change.moved) moved.insert(subject_of(pin));
  }
  const Report before{.findings = base.findings, .unchecked = base.problems};
  const Report after{.findings = head.findings, .unchecked = head.problems};
  auto report = settle(before, after, sees_less(before, after));
  std::erase_if(report.findings, [&](const Finding& finding) {
    return !moved.contains(finding.subject) &&
           (finding.status == Status::existing || !config.libraries.contains(finding.subject));
  });
  // A file that was malformed before concerns only a change that touches it, or that moves pins which it may hide.
  std::erase_if(report.unchecked, [&](const Unchecked& item) {
    return moves.empty() &&
           std::ranges::none_of(changed, [&](const std::string& path) { return item.what.starts_with(path); });
  });
  extend(report.unchecked, moves.unchecked);
  return report;
}

bool waits_for_layers(const Readers& readers, const Moves& moves) {
  return std::ranges::any_of(moves.targets, [&](const TargetChange& change) {
    const auto pending = [&](const Target& target) {
      return read_runtime(readers.images, target, Layers::cached_only).state == Runtime::State::pending;
    };
    return change.concerns_runtime(readers.config) && (pending(change.head) || pending(change.base));
  });
}

}  // namespace

Report review(const Sources& sources, const GitRepository& repository, const ReviewRequest& request) {
  const Config& config = sources.config;
  const auto changed = repository.changed_paths(request.base, request.head);
  if (request.what_if.empty() && request.only_target.empty() &&
      !may_change_targets(repository, request.base, request.head, config, &sources.cache)) {
    return {.base = request.base, .head = request.head};
  }

  RepositoryPins base;
  RepositoryPins head;
  parallel_for(2, [&](std::size_t side) {
    (side == 0 ? base : head) = read_pins(repository, side == 0 ? request.base : request.head, config, &sources.cache);
  });
  try_versions(head, request.what_if, config);
  const Project project{{repository, request.base, "base"}, {repository, request.head, "head"}, head.targets};
  choose_targets(head, request.only_target);

  const Readers readers(sources);
  const auto moves = find_moves(readers.python, base, head);
  const auto report_with = [&](Layers layers) {
    std::vector<Report> parts(moves.targets.size());
    parallel_for(
        parts.size(), [&](std::size_t i) { parts[i] = review_target(readers, project, moves.targets[i], layers); },
        sharing_threads());
    if (request.only_target.empty()) parts.push_back(review_loose(readers, project, moves.loose));
    parts.push_back(review_manifests(base, head, moves, config, changed));

    auto report = merge_targets(parts);
    for (const auto* waivers : {&config.waivers, &request.waivers}) apply_waivers(report, *waivers, today());
    report.base = request.base;
    report.head = request.head;
    for (const auto& target : project.targets) report.targets.push_back(target_label(target));
    return report;
  };
  if (request.on_partial && waits_for_layers(readers, moves)) request.on_partial(report_with(Layers::cached_only));
  return report_with(Layers::download);
}

}  // namespace abibot
