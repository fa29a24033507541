#include "bot/rules/layout/build_release.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/wheel/check.hpp"

namespace abibot {
namespace {

/// Newest first and one for each public version, with the provider's local label where there is a choice.
std::vector<Release> build_candidates(const ReleaseList& list, const PythonVersion& running,
                                      const StatedBuild& stated) {
  std::vector<Release> candidates;
  for (const Release& release : list.releases) {
    if (!release.is_wheel() || !stated.allows(release.version)) continue;
    if (candidates.empty() || candidates.back().version.without_local() != release.version.without_local()) {
      candidates.push_back(release);
    } else if (release.version.local == running.local) {
      candidates.back() = release;
    }
  }
  const auto is_final = [](const Release& release) { return !release.version.prerelease(); };
  if (std::ranges::any_of(candidates, is_final)) std::erase_if(candidates, std::not_fn(is_final));
  return candidates;
}

bool defines_all(const Package& consumer, const Package& release, const std::vector<Linkage>& linked) {
  const auto count = [](const std::vector<Linkage>& all) {
    std::size_t imports = 0;
    for (const Linkage& linkage : all) imports += linkage.imports.size() + linkage.superseded;
    return imports;
  };
  return count(linkages(consumer, release)) >= count(linked);
}

}  // namespace

std::shared_ptr<const Package> stated_release(const PythonSource& python, const Package& provider,
                                              const StatedBuild& stated, const BuildSearch& search) {
  const ReleaseList list = python.releases(provider.name, search.index, search.interpreter);
  const PythonVersion running = parse_python_version(provider.version).value_or(PythonVersion());
  for (const Specifier& reading : stated.readings) {
    const std::vector<Release> candidates = build_candidates(list, running, {.readings = {reading}});
    if (!candidates.empty()) return python.open(candidates.back().file);
  }
  if (!list.failures.empty()) throw Error(list.failures.front().what(), list.failure_kind());
  throw Error(fmt::format("no source offers the release of {} that it was built with", provider.name),
              Error::Kind::absent);
}

std::shared_ptr<const Package> inferred_release(const PythonSource& python, const Package& consumer,
                                                const Package& provider, const std::vector<Linkage>& linked,
                                                const StatedBuild& stated, const BuildSearch& search) {
  const PythonVersion running = parse_python_version(provider.version).value_or(PythonVersion());
  const ReleaseList& list = python.releases(provider.name, search.index, search.interpreter);
  if (list.failure_kind() == Error::Kind::unavailable) throw Error(list.failures.front().what(), list.failure_kind());
  std::vector<Release> older = build_candidates(list, running, stated);
  const bool dated = !search.uploaded.empty() &&
                     std::ranges::none_of(older, [](const Release& release) { return release.file.uploaded.empty(); });
  if (dated) std::erase_if(older, [&](const Release& release) { return release.file.uploaded > search.uploaded; });
  const auto erased =
      std::erase_if(older, [&](const Release& release) { return release.version >= running.without_local(); });
  if (dated && erased > 0) return nullptr;
  older.resize(std::min(older.size(), kInferenceLimit));

  // Small libraries rule most releases out, and spare the reading of the large ones.
  std::vector<std::shared_ptr<const Package>> run;
  for (const Release& release : older) {
    std::shared_ptr<const Package> package = python.open(release.file);
    if (rule_out(consumer, *package)) break;
    run.insert(dated ? run.end() : run.begin(), std::move(package));
  }
  const auto fitting =
      std::ranges::find_if(run, [&](const auto& package) { return defines_all(consumer, *package, linked); });
  return fitting == run.end() ? nullptr : *fitting;
}

}  // namespace abibot
