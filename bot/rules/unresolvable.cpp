#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/rules/rule.hpp"

// `unresolvable`: the build cannot get as far as installing.

namespace abibot {
namespace {

Finding failed_step_finding(const FailedStep& failure) {
  Finding finding{.rule = Rule::unresolvable,
                  .location = failure.location,
                  .subject = failure.subject,
                  .related = failure.dependents};
  switch (failure.reason) {
    case FailedStep::Reason::refused_line:
      finding.headline = fmt::format("The installer refuses {}", code(to_string(failure.location)));
      finding.message = fmt::format("The install fails at this line: {}.", failure.detail);
      break;
    case FailedStep::Reason::no_release:
      finding.headline = fmt::format("{} cannot be installed", code(failure.subject));
      finding.message = fmt::format("The install fails for want of {}: {}.", failure.asked, failure.detail);
      break;
    case FailedStep::Reason::conflict:
      finding.headline = fmt::format("The requirements on {} exclude each other", code(failure.subject));
      finding.message = fmt::format(
          "The install fails: {}, and the same command asks for {}. No choice of releases "
          "meets both.",
          failure.detail, failure.asked);
      break;
  }
  return finding;
}

}  // namespace

Report check_resolvable(const RuleInput& input) {
  const Environment& environment = input.environment;
  Report report{.unchecked = environment.unchecked};
  for (const FailedStep& failure : environment.failures) report.findings.push_back(failed_step_finding(failure));

  const Runtime& runtime = environment.runtime;
  if (runtime.state != Runtime::State::missing || !input.scope.image) return report;
  const Pin& image = *environment.target.image;
  report.findings.push_back({.rule = Rule::unresolvable,
                             .location = image.location,
                             .subject = image.name,
                             .headline = fmt::format("The image {} does not exist", code(runtime.reference)),
                             .message = fmt::format("The build fails at its base image: {}.", runtime.gap->reason)});
  return report;
}

}  // namespace abibot
