#include "bot/commands/review.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/today.hpp"
#include "bot/builds/repository.hpp"
#include "bot/builds/safety/safety_net.hpp"
#include "bot/compare/linked_crates.hpp"
#include "bot/compare/settle.hpp"
#include "bot/solve/mend.hpp"

namespace abibot {
namespace {

bool may_matter(const Sources& sources, const GitRepository& repository, const ReviewRequest& request) {
  if (!request.what_if.empty() || !request.only_target.empty()) return true;
  const auto changed = repository.changed_paths(request.base, request.head);
  return std::ranges::any_of(changed, [](const std::string& path) { return may_hold_native_line(path); }) ||
         may_change_targets(repository, request.base, request.head, sources.config, &sources.cache);
}

}  // namespace

Report review(const Sources& sources, const GitRepository& repository, const ReviewRequest& request) {
  if (!may_matter(sources, repository, request)) return {.base = request.base, .head = request.head};

  std::array<std::optional<Snapshot>, 2> sides;
  parallel_for(2, [&](std::size_t side) {
    sides[side] = side == 0 ? take_base_snapshot(sources, repository, request.base)
                            : take_snapshot(sources, repository, request.head);
  });
  const Snapshot& base = *sides[0];
  Snapshot& head = *sides[1];
  if (!request.what_if.empty() || may_move_linked_crates(base, head, sources.config)) {
    if (const auto extended = with_linked_crates(sources, {&base, &head}))
      return review(*extended, repository, request);
  }
  head.base = request.base;
  for (const WhatIf& what_if : request.what_if) try_version(head, what_if, sources.config);
  std::vector<TargetLabel> labels;
  labels.reserve(head.pins.targets.size());
  for (const Target& target : head.pins.targets) labels.push_back(target_label(target));
  choose_targets(head, request.only_target);

  const Readers readers(sources);
  const auto review_against_base = [&](const Snapshot& side, Layers layers) {
    Judgement judgement = compare(readers, base, side, layers);
    Report& report = judgement.report;
    for (const auto* waivers : {&sources.config.waivers, &request.waivers}) apply_waivers(report, *waivers, today());
    report.base = request.base;
    report.head = request.head;
    report.targets = labels;
    return judgement;
  };
  if (request.on_partial && waits_for_layers(readers, base, head)) {
    request.on_partial(review_against_base(head, Layers::cached_only).report);
  }
  Judgement judgement = review_against_base(head, Layers::download);
  // A plan is for the files as they are, and for every target.
  if (request.plan && request.what_if.empty() && request.only_target.empty()) {
    mend_repository(
        readers, head, [&](const Snapshot& edited) { return review_against_base(edited, Layers::download); },
        judgement);
  }
  return std::move(judgement.report);
}

}  // namespace abibot
