#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/absence.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/rules.hpp"

namespace abibot {
namespace {

bool lacks_cuda_library(const Module& module) {
  return std::ranges::any_of(module.faults, [&](const Fault& fault) {
    return fault.rule == Rule::missing_library && !cuda_ships(module.system_cuda, fault.library);
  });
}

/// The consumer's files that hold GPU code, by what they stand in for: of alternatives, one with the code is enough.
std::map<std::string, std::vector<const Binary*>> gpu_files(const Package& consumer, const Modules& modules) {
  std::map<std::string, std::vector<const Binary*>> groups;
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

Finding gpu_finding(const Package& consumer, int architecture, const std::vector<const Binary*>& lacking) {
  const auto gpu = fmt::format("sm_{}", architecture);
  Finding finding{.rule = Rule::gpu_code_missing,
                  .severity = Severity::warning,
                  .subject = consumer.name,
                  .headline = fmt::format("{} has no GPU code for {}", code(consumer.label()), code(gpu)),
                  .fix = fmt::format("Use a build that includes {}, or PTX for it or for an older GPU.", code(gpu)),
                  .entity = gpu,
                  .object = lacking.front()->object()};
  for (const Binary* binary : lacking) {
    std::vector<std::string> kinds;
    for (const auto& kind : binary->facts()->gpu_code) kinds.push_back(code(to_string(kind)));
    if (binary != lacking.front()) {
      finding.details.push_back(fmt::format("{} has only {}.", code(binary->object()), prose_list(kinds, "and", 16)));
      continue;
    }
    finding.message = fmt::format(
        "{} loads, but on {} its kernels fail at launch with \"no kernel image is available\": it has only {}.",
        binary->shown(), code(gpu), prose_list(kinds, "and", 16));
    if (std::ranges::any_of(binary->facts()->gpu_code, [](const GpuCode& kind) { return kind.suffix != 0; })) {
      finding.message += " Code with the suffix `a` runs on that GPU alone, and with `f` within its family.";
    }
  }
  return finding;
}

}  // namespace

void report_cuda_mismatch(const Package& consumer, const Modules& modules, Report& report) {
  const auto fails = [](const Module& module) { return module.excuse.empty() && lacks_cuda_library(module); };
  const Module* worst = nullptr;
  for (const Module& module : modules) {
    if (module.other_cuda() && !module.passed_over && (worst == nullptr || (fails(module) && !fails(*worst))))
      worst = &module;
  }
  if (worst == nullptr) return;
  const auto witness = cuda_witness(*worst->cuda_file->facts());
  Finding finding{.rule = Rule::cuda_mismatch,
                  .severity = fails(*worst) ? Severity::error : Severity::warning,
                  .subject = consumer.name,
                  .headline = fmt::format("{} is built for CUDA {}, not {}", code(consumer.label()), worst->cuda,
                                          worst->system_cuda),
                  .message = fmt::format("{} links {}, which belongs to CUDA {}, but it runs with CUDA {}. {}",
                                         worst->cuda_file->shown(), code(witness), worst->cuda, worst->system_cuda,
                                         lacks_cuda_library(*worst)
                                             ? "It fails to load."
                                             : "Its libraries are there, so one process may hold both versions."),
                  .fix = fmt::format("Use a build of {} for CUDA {}.", code(consumer.name), worst->system_cuda),
                  .entity = "CUDA",
                  .object = worst->cuda_file->object(),
                  .library = std::string(witness)};
  for (const Loaded& object : worst->map) {
    if (!cuda_witness(object.facts()).empty()) relate(finding, *object.binary->package);
  }
  report.findings.push_back(std::move(finding));
}

void report_gpu_code(const System& system, const Package& consumer, const Modules& modules, Report& report) {
  const auto groups = gpu_files(consumer, modules);
  std::set<int> architectures;
  for (const auto& gpu : system.gpus) {
    if (const auto architecture = gpu_architecture(gpu)) {
      architectures.insert(*architecture);
    } else if (!groups.empty()) {
      add_once(report.unchecked,
               Unchecked{"GPU code for " + gpu, "that is not the name of a GPU architecture, such as `sm_90`"});
    }
  }
  for (const int architecture : architectures) {
    std::vector<const Binary*> lacking;
    for (const auto& [name, files] : groups) {
      const bool served = std::ranges::any_of(files, [&](const Binary* file) {
        return std::ranges::any_of(file->facts()->gpu_code,
                                   [&](const GpuCode& kind) { return runs_on(kind, architecture); });
      });
      const auto damaged =
          std::ranges::find_if(files, [](const Binary* file) { return !file->facts()->gpu_problem.empty(); });
      if (served) continue;
      if (damaged == files.end()) {
        for (const Binary* file : files) add_once(lacking, file);
      } else {
        add_once(report.unchecked, unchecked_by(Error((*damaged)->facts()->gpu_problem), (*damaged)->subject(),
                                                "the GPU code of " + (*damaged)->object()));
      }
    }
    if (!lacking.empty()) report.findings.push_back(gpu_finding(consumer, architecture, lacking));
  }
}

}  // namespace abibot
