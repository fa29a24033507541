#include "bot/compare/compare.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "bot/compare/files.hpp"
#include "bot/compare/settle.hpp"
#include "bot/compare/target.hpp"
#include "bot/rules/check.hpp"
#include "bot/verify/verify.hpp"

namespace abibot {

Judgement compare(const Readers& readers, const Snapshot& base, const Snapshot& head, Layers layers) {
  const auto pairs = changed_targets(base, head, readers.config);
  std::vector<TargetJudgement> results(pairs.size());
  // Later targets find most of their work done, and starting threads would cost them more than the rest.
  constexpr std::size_t kTargetsWithThreads = 32;
  const std::size_t cores = core_count();
  const auto judge = [&](std::size_t i) {
    results[i] = compare_target(readers, base, head, pairs[i], layers, i < kTargetsWithThreads ? cores : 1);
  };
  parallel_for(pairs.size(), judge, sharing_threads());

  Judgement judgement;
  std::vector<Report> parts;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    parts.push_back(std::move(results[i].report));
    judgement.environments[pairs[i].head->name] = std::move(results[i].head);
    judgement.before[pairs[i].head->name] = std::move(results[i].base);
  }
  parts.push_back(compare_outside_targets(readers, base, head, pairs));
  parts.push_back(compare_files(readers.config, base, head, merge_targets(parts)));
  judgement.report = merge_targets(parts);
  apply_rule_settings(judgement.report, readers.config);
  return judgement;
}

bool waits_for_layers(const Readers& readers, const Snapshot& base, const Snapshot& head) {
  const auto pending = [&](const Target* target) {
    return target != nullptr &&
           read_runtime(readers.images, *target, Layers::cached_only).state == Runtime::State::pending;
  };
  return std::ranges::any_of(changed_targets(base, head, readers.config), [&](const TargetPair& pair) {
    const bool read = pair.base == nullptr || needs_environments(readers.config, *pair.base, *pair.head);
    return read && (pending(pair.head) || pending(pair.base));
  });
}

Judgement check_snapshot(const Readers& readers, const Snapshot& snapshot) {
  const auto& targets = snapshot.pins.targets;
  std::vector<Environments> environments(targets.size());
  std::vector<Report> parts(targets.size());
  const auto judge = [&](std::size_t i) {
    environments[i] = environments_of(readers, snapshot, targets[i]);
    for (const Environment& environment : environments[i]) {
      const Scope scope = whole_scope(readers.config, environment);
      Report report = check(readers, environment, scope);
      if (!report.findings.empty()) report.verify = verification_commands(readers, environment, scope, report.findings);
      drop_explained_items(report);
      parts[i].append(report);
    }
  };
  parallel_for(targets.size(), judge, sharing_threads());
  parts.push_back(standing_of_files(snapshot, merge_targets(parts)));

  Judgement judgement{merge_targets(parts)};
  apply_rule_settings(judgement.report, readers.config);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    for (const Environment& environment : environments[i]) extend(judgement.report.installs, installs_of(environment));
    judgement.report.targets.push_back(target_label(targets[i]));
    judgement.environments[targets[i].name] = std::move(environments[i]);
  }
  return judgement;
}

}  // namespace abibot
