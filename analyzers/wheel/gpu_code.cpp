#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/platform.hpp"
#include "analyzers/wheel/rules.hpp"

// `gpu-code-missing` and `ptx-too-new`. The driver picks an entry from each fat binary by itself: machine code that
// runs on the GPU, else PTX, which it has to compile.

namespace abibot {
namespace {

using GpuFiles = std::vector<const Binary*>;
using FatBinaryTest = std::function<bool(const FatBinaries&)>;

/// The consumer's files that hold GPU code, by what they stand in for: of alternatives, one with the code is enough.
std::map<std::string, GpuFiles> gpu_files(const Package& consumer, const Modules& modules) {
  std::map<std::string, GpuFiles> groups;
  for (const Module& module : modules) {
    for (const Loaded& object : module.map) {
      const ElfFacts& facts = object.facts();
      if (module.passed_over || object.binary->package != &consumer ||
          (facts.gpu_code.empty() && facts.gpu_problem.empty()))
        continue;
      add_once(groups[object.binary == &module.root() ? module.family : object.binary->member], object.binary);
    }
  }
  return groups;
}

std::uint64_t count_fat_binaries(const Binary& file, const FatBinaryTest& passes) {
  std::uint64_t count = 0;
  for (const FatBinaries& each : file.facts()->fat_binaries) count += passes(each) ? each.count : 0;
  return count;
}

std::string share_of_fat_binaries(const Binary& file, const FatBinaryTest& passes) {
  return fmt::format("{} of {}", count_fat_binaries(file, passes),
                     counted(count_fat_binaries(file, [](const auto&) { return true; }), "fat binary", "fat binaries"));
}

std::string listed_code(const std::vector<GpuCode>& kinds) {
  std::vector<std::string> names;
  for (const GpuCode& kind : kinds) add_once(names, code(to_string(kind)));
  return prose_list(names, "and", 16);
}

/// Kernels that are built only with a suffix use what that GPU alone can do, and their callers test for it.
FatBinaryTest fails_on(int architecture) {
  return [architecture](const FatBinaries& each) {
    return !any_runs_on(each.code, architecture) && std::ranges::count(each.code, 0, &GpuCode::suffix) > 0;
  };
}

std::string describe_lack(const Binary& file, int architecture) {
  const ElfFacts& facts = *file.facts();
  if (!any_runs_on(facts.gpu_code, architecture)) return "has only " + listed_code(facts.gpu_code);
  return fmt::format("lacks it in {}, such as one with only {}", share_of_fat_binaries(file, fails_on(architecture)),
                     listed_code(std::ranges::find_if(facts.fat_binaries, fails_on(architecture))->code));
}

Finding missing_code_finding(const Package& consumer, int architecture, GpuFiles lacking) {
  const auto lacks_all = [&](const Binary* file) { return !any_runs_on(file->facts()->gpu_code, architecture); };
  std::ranges::stable_partition(lacking, lacks_all);
  const Binary& first = *lacking.front();
  const auto gpu = fmt::format("sm_{}", architecture);
  Finding finding{
      .rule = Rule::gpu_code_missing,
      .severity = Severity::warning,
      .subject = consumer.name,
      .headline = fmt::format("{} has {} GPU code for {}", code(consumer.label()),
                              lacks_all(&first) ? "no" : "kernels without", code(gpu)),
      .message = fmt::format("{} loads, but on {} {} fail at launch with \"no kernel image is available\": it {}.",
                             first.shown(), code(gpu), lacks_all(&first) ? "its kernels" : "some kernels would",
                             describe_lack(first, architecture)),
      .fix = fmt::format("Use a build that includes {}, or PTX for it or for an older GPU.", code(gpu)),
      .entity = gpu,
      .object = first.object()};
  if (!lacks_all(&first)) {
    finding.message += " That does no harm if the package keeps those for other GPUs.";
  } else if (std::ranges::any_of(first.facts()->gpu_code, [](const GpuCode& kind) { return kind.suffix != 0; })) {
    finding.message += " Code with the suffix `a` runs on that GPU alone, and with `f` within its family.";
  }
  for (const Binary* file : lacking) {
    if (file != &first)
      finding.details.push_back(fmt::format("{} {}.", code(file->object()), describe_lack(*file, architecture)));
  }
  return finding;
}

void report_missing_code(const Package& consumer, const std::map<std::string, GpuFiles>& groups, int architecture,
                         Report& report) {
  const auto serves = [&](const Binary* file) {
    return any_runs_on(file->facts()->gpu_code, architecture) && count_fat_binaries(*file, fails_on(architecture)) == 0;
  };
  GpuFiles lacking;
  for (const auto& [name, files] : groups) {
    if (std::ranges::any_of(files, serves)) continue;
    const auto damaged =
        std::ranges::find_if(files, [](const Binary* file) { return !file->facts()->gpu_problem.empty(); });
    if (damaged == files.end()) {
      for (const Binary* file : files) add_once(lacking, file);
    } else {
      add_once(report.unchecked, unchecked_by(Error((*damaged)->facts()->gpu_problem), (*damaged)->subject(),
                                              "the GPU code of " + (*damaged)->object()));
    }
  }
  if (!lacking.empty()) report.findings.push_back(missing_code_finding(consumer, architecture, lacking));
}

/// The fat binaries whose only entries for the GPU are PTX that the driver cannot read.
FatBinaryTest needs_newer_driver(int architecture, const std::string& driver) {
  return [architecture, known = node_numbers("_" + driver)](const FatBinaries& each) {
    return any_runs_on(each.code, architecture) && std::ranges::all_of(each.code, [&](const GpuCode& kind) {
             return !runs_on(kind, architecture) ||
                    (kind.ptx && node_numbers("_" + cuda_of_ptx(kind.ptx_version)) > known);
           });
  };
}

Finding ptx_finding(const Binary& file, int architecture, const std::string& driver) {
  const auto fails = needs_newer_driver(architecture, driver);
  const auto& kinds = std::ranges::find_if(file.facts()->fat_binaries, fails)->code;
  const int version =
      std::ranges::find_if(kinds, [&](const auto& kind) { return runs_on(kind, architecture); })->ptx_version;
  const auto gpu = code(fmt::format("sm_{}", architecture));
  return {.rule = Rule::ptx_too_new,
          .severity = Severity::warning,
          .subject = file.package->name,
          .headline = fmt::format("{} needs a newer driver than the image asks for", code(file.package->label())),
          .message = fmt::format(
              "In {}, the kernels of {} reach {} only as PTX {}.{}, which needs the driver of CUDA {}. The image "
              "starts on that of CUDA {}, where they fail at launch with \"unsupported toolchain\".",
              file.shown(), share_of_fat_binaries(file, fails), gpu, version / 10, version % 10, cuda_of_ptx(version),
              driver),
          .fix = fmt::format("Use an image for CUDA {} or newer, or a build for CUDA {} or with machine code for {}.",
                             cuda_of_ptx(version), driver, gpu),
          .object = file.object()};
}

/// Without stated GPUs, a file is held to those that any of its entries is for.
void report_new_ptx(const std::map<std::string, GpuFiles>& groups, const std::set<int>& stated,
                    const std::string& driver, Report& report) {
  for (const auto& [name, files] : groups) {
    std::set<int> architectures = stated;
    for (const GpuCode& kind : stated.empty() ? files.front()->facts()->gpu_code : std::vector<GpuCode>())
      architectures.insert(kind.architecture);
    for (const int architecture : architectures) {
      const auto fails = [&](const Binary* file) {
        return count_fat_binaries(*file, needs_newer_driver(architecture, driver)) > 0;
      };
      const auto serves = [&](const Binary* file) {
        return any_runs_on(file->facts()->gpu_code, architecture) && !fails(file);
      };
      if (const auto file = std::ranges::find_if(files, fails);
          file != files.end() && std::ranges::none_of(files, serves))
        return report.findings.push_back(ptx_finding(**file, architecture, driver));
    }
  }
}

}  // namespace

void report_gpu_code(const System& system, const Package& consumer, const Modules& modules, Report& report) {
  const auto groups = gpu_files(consumer, modules);
  if (groups.empty()) return;
  std::set<int> architectures;
  for (const auto& gpu : system.gpus) {
    if (const auto architecture = gpu_architecture(gpu)) {
      architectures.insert(*architecture);
    } else {
      add_once(report.unchecked,
               Unchecked{"GPU code for " + gpu, "that is not the name of a GPU architecture, such as `sm_90`"});
    }
  }
  for (const int architecture : architectures) report_missing_code(consumer, groups, architecture, report);
  if (!system.driver.empty()) report_new_ptx(groups, architectures, system.driver, report);
}

}  // namespace abibot
