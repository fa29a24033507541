#include "bot/compare/snapshot.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "analyzers/base/text/text.hpp"
#include "bot/builds/repository.hpp"
#include "bot/environment/copied.hpp"
#include "bot/environment/realise.hpp"

namespace abibot {

Target Snapshot::tried(Target target, const Config& config) const {
  for (const WhatIf& what_if : what_ifs) apply_what_if(target, what_if, config);
  for (const WhatIf& what_if : additions) add_what_if(target, what_if);
  return target;
}

Snapshot take_snapshot(const Sources& sources, const GitRepository& repository, const std::string& commit) {
  return {{repository, commit, "this commit"}, read_pins(repository, commit, sources.config, &sources.cache)};
}

Snapshot take_base_snapshot(const Sources& sources, const GitRepository& repository, const std::string& base) {
  return {{repository, base, "this commit"}, read_base_pins(repository, base, sources.config, &sources.cache)};
}

void try_version(Snapshot& snapshot, const WhatIf& what_if, const Config& config) {
  const auto any_target = [&](const auto& takes) { return std::ranges::any_of(snapshot.pins.targets, takes); };
  if (any_target([&](Target target) { return apply_what_if(target, what_if, config); })) {
    return snapshot.what_ifs.push_back(what_if);
  }
  if (!contains(what_if.name, "/") && any_target([&](Target target) { return add_what_if(target, what_if); })) {
    return snapshot.additions.push_back(what_if);
  }
  throw Error("no target pins " + code(what_if.name), Error::Kind::usage);
}

void choose_targets(Snapshot& snapshot, const std::string& wanted) {
  if (wanted.empty()) return;
  auto& targets = snapshot.pins.targets;
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const auto& target : targets) names.push_back(target.name);
  std::erase_if(targets, [&](const Target& target) {
    return target.name != wanted && target.group != wanted && !glob_match(wanted, target.name);
  });
  if (!targets.empty()) return;
  const auto nearest = nearest_word(wanted, names);
  throw Error("there is no target " + code(wanted) +
                  (nearest         ? "; did you mean " + code(*nearest) + "?"
                   : names.empty() ? ""
                                   : "; there are " + prose_list(names, "and", 20)),
              Error::Kind::usage);
}

Environments environments_of(const Readers& readers, const Snapshot& snapshot, const Target& target, Layers layers) {
  const Config& config = readers.config;
  const Checkout& checkout = snapshot.checkout;
  Target built = snapshot.tried(target, config);
  const Runtime runtime = read_runtime(readers.images, built, layers);
  if (runtime.image && !target.build.file.empty()) {
    built = snapshot.tried(target_on(checkout.repository, checkout.commit, config, &readers.sources.cache, target,
                                     base_image_of(*runtime.image)),
                           config);
  }
  Environments environments = realise(readers, built, runtime);
  add_copied_libraries(readers.images, environments);
  for (Environment& environment : environments) environment.project = checkout;
  return environments;
}

TargetLabel target_label(const Target& target) {
  if (!target.group.empty()) return {target.name, target.group, target.variant};
  return {target.name, target.name.substr(0, target.name.find('[')), target.variant};
}

}  // namespace abibot
