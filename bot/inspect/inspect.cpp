#include "bot/inspect/inspect.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/check.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/explain.hpp"
#include "bot/inspect/disk.hpp"
#include "bot/inspect/inspection.hpp"
#include "bot/review/layout/layout.hpp"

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

Report check_loading(const Inspection& inspection, const std::string& consumer) {
  const bool on_disk = std::ranges::all_of(inspection.consumers, &Package::on_disk) &&
                       std::ranges::all_of(inspection.providers, &Package::on_disk) &&
                       inspection.system.tree.files.empty();
  try {
    return on_disk ? check_on_disk(inspection.consumers, inspection.providers, inspection.system)
                   : check_packages(inspection.consumers, inspection.providers, inspection.system);
  } catch (const Error& error) {
    return {.unchecked = {{consumer, error.what()}}};
  }
}

}  // namespace

Report inspect_consumer(const Sources& sources, const ConsumerRequest& request) {
  require_valid(request);
  const PythonSource python(sources);
  const ImageSource images(sources);
  auto inspection = open_inspection(python, images, request.consumer, request.providers);
  const auto built = open_alongside(python, images, inspection, request.built_with);
  Report report = inspection.report;
  // Without one of the providers, all that it holds would be reported as missing.
  if (!inspection.complete()) return report;

  System& system = inspection.system;
  if (!request.cuda.empty()) {
    system.cuda = request.cuda;
    system.cuda_assumed = system.tree.files.empty();
  }
  if (!request.gpus.empty()) system.gpus = request.gpus;
  report.append(check_loading(inspection, request.consumer));
  for (auto& finding : report.findings) {
    if (finding.rule == Rule::missing_library && request.providers.empty() && system.tree.files.empty()) {
      finding.fix = fmt::format("Name what provides {} with `--with`: nothing of this machine is searched unasked.",
                                code(finding.library));
    }
  }
  report.append(built.report);
  for (const auto& consumer : inspection.consumers) {
    if (!built.providers.empty()) report.append(check_layout(sources, consumer, inspection.providers, built.providers));
  }
  return report;
}

MatchReport match_consumer(const Sources& sources, const std::string& consumer,
                           const std::vector<std::string>& providers, const ReleaseChoice& choice) {
  if (consumer.empty()) throw Error("the consumer's name is empty", Error::Kind::usage);
  const PythonSource python(sources);
  const ImageSource images(sources);
  const auto inspection = open_inspection(python, images, consumer, providers);
  if (!inspection.complete()) {
    return {.summary = "No release was tried, since not everything could be read.",
            .unchecked = inspection.report.unchecked};
  }
  return match_releases(python, {inspection.consumers, inspection.providers, inspection.system, choice});
}

Report explain_with(const Sources& sources, std::string_view pasted, const std::vector<std::string>& providers) {
  const PythonSource python(sources);
  const ImageSource images(sources);
  const auto inspection = open_inspection(python, images, {}, providers);
  Report report = inspection.report;
  report.append(explain_paste(pasted, inspection.providers, inspection.system));
  return report;
}

}  // namespace abibot
