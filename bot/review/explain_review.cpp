#include "analyzers/base/text/lists.hpp"
#include "analyzers/wheel/explain.hpp"
#include "bot/review/image/check.hpp"
#include "bot/review/pin_states.hpp"
#include "bot/review/python/environment.hpp"
#include "bot/review/review.hpp"
#include "bot/review/settle.hpp"
#include "bot/review/target_review.hpp"

namespace abibot {
namespace {

Report explain_for(const Readers& readers, const Target& target, const std::string& pasted) {
  const auto environment = install(readers.python, target, read_runtime(readers.images, target));
  std::vector<Unchecked> unchecked = environment.unchecked;
  if (target.image && !environment.runtime.image)
    unchecked.push_back({environment.runtime.reference, environment.runtime.reason});
  std::vector<Package> providers;
  for (const auto& [name, distribution] : environment.distributions) {
    try {
      if (const auto package = package_of(readers.python, distribution)) providers.push_back(*package);
    } catch (const Error& error) {
      unchecked.push_back({name, error.what()});
    }
  }
  auto report = explain_paste(pasted, providers, runtime_system(readers.config, target, environment.runtime));
  extend(report.unchecked, unchecked);
  for (auto& finding : report.findings) finding.targets = {target.name};
  for (auto& item : report.unchecked) item.targets = {target.name};
  for (auto& command : report.verify) command.target = target.name;
  return report;
}

}  // namespace

Report explain_in_repository(const Sources& sources, const GitRepository& repository, const std::string& commit,
                             const std::string& pasted) {
  auto alone = explain_paste(pasted, {});
  if (alone.findings.empty()) return alone;
  const auto targets = read_pins(repository, commit, sources.config, &sources.cache).targets;
  if (targets.empty()) return alone;

  const Readers readers(sources);
  std::vector<Report> parts(targets.size());
  parallel_for(parts.size(), [&](std::size_t i) { parts[i] = explain_for(readers, targets[i], pasted); });
  auto report = merge_targets(parts);
  for (const auto& target : targets) report.targets.push_back(target_label(target));
  return report;
}

}  // namespace abibot
