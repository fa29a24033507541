#include <algorithm>

#include <fmt/format.h>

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

}  // namespace

void report_cuda_mismatch(const Package& consumer, const Modules& modules, Report& report) {
  const auto fails = [](const Module& module) { return module.mitigation.empty() && lacks_cuda_library(module); };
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

}  // namespace abibot
