#include "bot/compare/gpu_change.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "bot/config/symptoms.hpp"

namespace abibot {
namespace {

using FactsByPath = std::map<std::string, std::shared_ptr<const ElfFacts>>;

/// Empty unless every binary could be read.
FactsByPath facts_of_distribution(const PythonSource& python, const Installed& distribution) {
  FactsByPath facts;
  try {
    const auto package = package_of(python, distribution);
    if (!package) return {};
    const auto paths = package->binaries();
    const auto readings = package->read_elf(paths);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (!readings[i].problem.empty() || (readings[i].facts && !readings[i].facts->gpu_problem.empty())) return {};
      if (readings[i].facts) facts[paths[i]] = readings[i].facts;
    }
  } catch (const Error&) {
    return {};
  }
  return facts;
}

/// For each architecture, a file that had machine code for it. Kernels may have moved to a file that is new, and those
/// of a file that is gone to any. A release with no GPU code at all takes its kernels from elsewhere.
std::map<int, std::string> dropped_architectures(const FactsByPath& before, const FactsByPath& after) {
  std::vector<GpuCode> anywhere;
  std::vector<GpuCode> in_new_files;
  for (const auto& [path, facts] : after) {
    for (const GpuCode& kind : facts->gpu_code) {
      add_once(anywhere, kind);
      if (!before.contains(path)) add_once(in_new_files, kind);
    }
  }
  std::map<int, std::string> dropped;
  for (const auto& [path, facts] : anywhere.empty() ? FactsByPath() : before) {
    const auto same = after.find(path);
    const auto& now = same == after.end() || same->second->gpu_code.empty() ? anywhere : same->second->gpu_code;
    for (const GpuCode& kind : facts->gpu_code) {
      if (!kind.ptx && !any_runs_on(now, kind.architecture) && !any_runs_on(in_new_files, kind.architecture))
        dropped.emplace(kind.architecture, path);
    }
  }
  return dropped;
}

Finding dropped_finding(const Installed& before, const Installed& after, const std::map<int, std::string>& dropped) {
  std::vector<std::string> names;
  std::vector<std::string> shown;
  shown.reserve(dropped.size());
  for (const auto& [architecture, path] : dropped)
    shown.push_back(code(names.emplace_back(fmt::format("sm_{}", architecture))));
  return {.rule = Rule::gpu_code_dropped,
          .severity = Severity::warning,
          .headline = fmt::format("{} drops the GPU code for {}", code(after.label()), prose_list(shown)),
          .message =
              fmt::format("{} of {} had code for {}. With {} its kernels fail at launch there with \"no kernel "
                          "image is available\".",
                          code(dropped.begin()->second), before.label(), prose_list(shown, "and", 16), after.version),
          .fix =
              "If such GPUs are in use, keep the earlier release or take a build for an older CUDA. If not, list "
              "those that are under `gpus`.",
          .entity = join(names, " ")};
}

/// The newest function that a package's binaries take from the driver, and the place of its release among all.
struct DriverNeed {
  std::size_t release = 0;
  std::string function;
};

DriverNeed driver_need(const FactsByPath& binaries) {
  DriverNeed need;
  for (const auto& [path, facts] : binaries) {
    for (const ElfSymbol& symbol : facts->imports) {
      const auto name = facts->name(symbol);
      if (symbol.is(ElfSymbol::weak) || !name.starts_with("cu") || !glob_match("cu[A-Z]*", name)) continue;
      const auto& releases = symptoms().driver_releases;
      for (std::size_t i = need.release; i < releases.size(); ++i) {
        if (matches_any(releases[i].functions, name)) need = {i + 1, std::string(name)};
      }
    }
  }
  return need;
}

Finding driver_finding(const Installed& before, const Installed& after, const DriverNeed& need) {
  const std::string& cuda = symptoms().driver_releases[need.release - 1].cuda;
  return {.rule = Rule::newer_driver,
          .severity = Severity::note,
          .headline = fmt::format("{} needs the driver of CUDA {}", code(after.label()), cuda),
          .message = fmt::format("{} links {}, which {} did not. On a driver from before CUDA {} it fails to load.",
                                 after.label(), code(need.function), before.version, cuda),
          .fix = fmt::format("See that `nvidia-smi` shows CUDA {} or newer on every host.", cuda),
          .entity = "CUDA " + cuda};
}

}  // namespace

Report check_gpu_change(const Readers& readers, const Environment& base, const Environment& head, const Names& moved) {
  Report report;
  for (const std::string& name : moved) {
    const Installed* before = base.find(name);
    const Installed* after = head.find(name);
    if (before == nullptr || after == nullptr) continue;
    const FactsByPath old = facts_of_distribution(readers.python, *before);
    const FactsByPath now = old.empty() ? FactsByPath() : facts_of_distribution(readers.python, *after);
    const auto add = [&](Finding finding) {
      finding.subject = name;
      finding.targets = {head.target.name};
      if (after->pin) finding.location = after->pin->location;
      finding.evidence = {before->evidence, after->evidence};
      std::erase(finding.evidence, "");
      report.findings.push_back(std::move(finding));
    };
    // With `gpus` set, `gpu-code-missing` speaks of those that matter.
    if (const auto dropped = dropped_architectures(old, now); !dropped.empty() && head.system->gpus.empty())
      add(dropped_finding(*before, *after, dropped));
    if (const DriverNeed need = driver_need(now); need.release > driver_need(old).release)
      add(driver_finding(*before, *after, need));
  }
  return report;
}

}  // namespace abibot
