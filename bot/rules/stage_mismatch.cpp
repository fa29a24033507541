#include <algorithm>
#include <array>
#include <string>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/platform.hpp"
#include "bot/environment/copied.hpp"
#include "bot/formats/device.hpp"
#include "bot/rules/rule.hpp"

// `stage-mismatch`: what one stage compiles runs on an older glibc, or beside another CUDA major. The compiled files
// are not known, so this is a warning.

namespace abibot {
namespace {

/// The word of a reference that names a release of a distribution, such as `ubuntu22.04`; empty if there is none.
std::string distribution_in(const Pin& image) {
  constexpr std::array kCodeNames = {"bullseye", "bookworm", "trixie", "focal", "jammy", "noble"};
  const std::string tag = lower(image.text.substr(0, image.text.find('@')));
  if (base_name(image.name) == "ubuntu" && tag.find_first_not_of("0123456789.") == std::string::npos)
    return "ubuntu" + tag;
  for (const auto word : split(tag, '-')) {
    const auto name = word.substr(0, word.find_first_of("0123456789"));
    if (has(kCodeNames, word) || (name != word && has(std::array{"ubuntu", "ubi", "rockylinux"}, name)))
      return std::string(word);
  }
  return {};
}

Finding stage_finding(const StageCopy& copy, const Environment& environment, const std::string& what) {
  Finding finding{.rule = Rule::stage_mismatch,
                  .severity = Severity::warning,
                  .location = copy.image.location.line == 0 ? copy.location : copy.image.location,
                  .subject = copy.image.name,
                  .entity = what};
  if (environment.target.image) finding.related.push_back(environment.target.image->name);
  finding.message = fmt::format("{} is copied at {} from a stage that compiles on {}", code(copy.source),
                                code(to_string(copy.location)), code(image_reference(copy.image)));
  return finding;
}

void compare_stage(const RuleInput& input, const StageCopy& copy, Report& report) {
  const Environment& environment = input.environment;
  const Runtime& runtime = environment.runtime;
  const std::string glibc = runtime.image ? runtime.image->glibc : "";
  const std::string cuda = cuda_major_of(environment.target, runtime);
  Target builder{.image = copy.image};
  builder.cuda = guess_cuda(builder);
  // An image is a large download, which two tags of one distribution make needless.
  const std::string distribution = distribution_in(copy.image);
  const bool alike = !distribution.empty() && distribution == distribution_in(*environment.target.image);
  const Runtime stage = glibc.empty() || alike ? Runtime() : read_stage_image(input.readers.images, environment, copy);
  if (stage.gap) add_once(report.unchecked, *stage.gap);

  if (stage.image && node_numbers("_" + stage.image->glibc) > node_numbers("_" + glibc)) {
    Finding finding = stage_finding(copy, environment, "glibc");
    finding.headline =
        fmt::format("{} is built on glibc {} and runs on {}", code(copy.source), stage.image->glibc, glibc);
    finding.message +=
        fmt::format(", which has glibc {}. {} has glibc {}, so what links a newer function does not start.",
                    stage.image->glibc, code(runtime.reference), glibc);
    finding.fix = "Build on the same release of the distribution that runs it, or link statically.";
    finding.evidence = {stage.evidence, runtime.evidence};
    report.findings.push_back(std::move(finding));
  } else if (stage.image && !stage.image->glibc.empty()) {
    report.checked.push_back(
        fmt::format("{} is built on glibc {} and runs on {}.", code(copy.source), stage.image->glibc, glibc));
  }

  const std::string built_for = cuda_major_of(builder, stage);
  if (cuda.empty() || built_for.empty() || cuda == built_for) return;
  Finding finding = stage_finding(copy, environment, "cuda");
  finding.headline = fmt::format("{} is built on CUDA {} and runs on {}", code(copy.source), built_for, cuda);
  finding.message += fmt::format(
      ", which has CUDA {}. {} has CUDA {}, whose libraries have other sonames, so what links "
      "one of them does not load.",
      built_for, code(runtime.reference), cuda);
  finding.fix = "Give both stages the same major version of CUDA.";
  report.findings.push_back(std::move(finding));
}

}  // namespace

Report check_stages(const RuleInput& input) {
  const Target& target = input.environment.target;
  Report report;
  if (!input.scope.copies || !target.image) return report;
  Names compared = {image_reference(*target.image)};
  for (const StageCopy& copy : target.recipe.copies) {
    if (copy.compiled && compared.insert(image_reference(copy.image)).second) compare_stage(input, copy, report);
  }
  return report;
}

}  // namespace abibot
