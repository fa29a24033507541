#include <string>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/environment/system.hpp"
#include "bot/rules/rule.hpp"
#include "bot/version/python_version.hpp"

// `version-mismatch`: a package checks at import that its parts have its own version, which no metadata says.

namespace abibot {
namespace {

bool passes_check(const PythonVersion& own, const PythonVersion& part, Lockstep::Match match) {
  const PythonVersion own_release{.release = own.release};
  const PythonVersion part_release{.release = part.release};
  switch (match) {
    case Lockstep::Match::exact:
      return own.without_local() == part.without_local();
    case Lockstep::Match::prefix:
      return to_string(part).starts_with(to_string(own.without_local()));
    case Lockstep::Match::release:
      return part_release == own_release;
    default:
      return part_release <= own_release;
  }
}

Finding version_finding(const Installed& checker, const Installed& part, const PythonVersion& wanted) {
  return {.rule = Rule::version_mismatch,
          .subject = checker.name,
          .related = {part.name},
          .headline = fmt::format("{} does not go with {}", code(checker.label()), code(part.label())),
          .message = fmt::format("{} checks the version of {} when it is imported, and refuses {}.", checker.label(),
                                 part.name, part.version),
          .fix = fmt::format("Pin {}.", code(part.name + "==" + to_string(wanted.without_local()))),
          .entity = part.name};
}

}  // namespace

Report check_lockstep(const RuleInput& input) {
  Report report;
  for (const auto& [name, library] : input.readers.config.libraries) {
    const Lockstep& lockstep = library.lockstep;
    const Installed* checker =
        lockstep.wheels.empty() || library.wheels.empty() ? nullptr : input.environment.find(library.wheels.front());
    const auto own = checker != nullptr ? parse_python_version(checker->version) : std::nullopt;
    if (!own || own < parse_python_version(lockstep.since)) continue;
    if (!run_time_variable(input.environment.target, input.environment.runtime, lockstep.unless).empty()) continue;
    for (const auto& [part_name, match] : lockstep.wheels) {
      const Installed* part = input.environment.find(part_name);
      const auto version = part != nullptr ? parse_python_version(part->version) : std::nullopt;
      if (!version || (!input.scope.moved.contains(checker->name) && !input.scope.moved.contains(part_name))) continue;
      if (passes_check(*own, *version, match)) {
        report.checked.push_back(fmt::format("{} goes with {}.", code(checker->label()), code(part->label())));
      } else {
        report.findings.push_back(version_finding(*checker, *part, *own));
      }
    }
  }
  return report;
}

}  // namespace abibot
