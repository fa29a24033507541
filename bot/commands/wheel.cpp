#include "bot/commands/wheel.hpp"

#include <memory>
#include <utility>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "bot/environment/local/arguments.hpp"
#include "bot/rules/check.hpp"

namespace abibot {
namespace {

void require_valid(const ConsumerRequest& request) {
  if (request.consumer.empty()) throw Error("the consumer's name is empty", Error::Kind::usage);
  if (!request.cuda.empty() && cuda_major_in(request.cuda) == 0) {
    throw Error(code(request.cuda) + " is no CUDA version, such as `12.9`", Error::Kind::usage);
  }
  for (const auto& gpu : request.gpus) {
    if (!gpu_architecture(gpu)) throw Error(code(gpu) + " is no GPU architecture, such as `sm_90`", Error::Kind::usage);
  }
}

}  // namespace

Report check_consumer(const Sources& sources, const ConsumerRequest& request) {
  require_valid(request);
  const Readers readers(sources);
  GivenEnvironment given = open_arguments(readers, request.consumer, request.providers, request.built_with);
  Report report = given.report;
  // Without one of the providers, all that it holds would be reported as missing.
  if (!given.complete) return report;

  System system = *given.environment.system;
  if (!request.cuda.empty()) {
    system.cuda = request.cuda;
    system.cuda_assumed = system.tree.files.empty() && !system.complete;
  }
  if (!request.gpus.empty()) system.gpus = request.gpus;
  const bool nothing_searched = request.providers.empty() && system.tree.files.empty() && !system.complete;
  given.environment.system = std::make_shared<System>(std::move(system));

  report.append(check(readers, given.environment, {.moved = given.consumers, .affected = given.consumers}));
  for (auto& finding : report.findings) {
    if (finding.rule != Rule::missing_library || !nothing_searched) continue;
    finding.fix = fmt::format("Name what provides {} with `--with`: nothing of this machine is searched unasked.",
                              code(finding.library));
  }
  return report;
}

}  // namespace abibot
