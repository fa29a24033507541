#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/check.hpp"
#include "bot/rules/rule.hpp"
#include "bot/rules/suppliers.hpp"

// The loader's rules for the libraries that a build copies from another image.

namespace abibot {
namespace {

/// A folder may hold much that is never loaded, and a library may count on what its user has loaded. So only a version
/// that a library misses is certain, and only if the copy names that library.
Report load_copied(const RuleInput& input, const CopiedBinaries& copied) {
  const StageCopy& copy = copied.copy;
  Report report = check_packages({*copied.files}, {}, *input.environment.system, {.all_rules = false});
  const bool named = contains(base_name(copy.source), ".so");
  std::erase_if(report.findings,
                [&](const Finding& finding) { return !named && finding.rule != Rule::missing_version; });
  if (!report.findings.empty()) allow_for_unread_suppliers(report, input.readers.config, input.packages());
  for (Finding& finding : report.findings) {
    if (!named || copy.changed || finding.rule != Rule::missing_version)
      finding.severity = std::min(finding.severity, Severity::warning);
    finding.location = copy.location;
    add_once(finding.related, copy.image.name);
    finding.message += fmt::format(" It is copied from {}.", code(image_reference(copy.image)));
  }
  return report;
}

}  // namespace

Report check_copied_libraries(const RuleInput& input) {
  Report report;
  if (!input.scope.copies) return report;
  for (const CopiedBinaries& copied : input.environment.copied) {
    try {
      if (copied.gap) add_once(report.unchecked, *copied.gap);
      if (copied.files && !copied.files->binaries().empty()) report.append(load_copied(input, copied));
    } catch (const Error& error) {
      report.unchecked.push_back(
          unchecked_by(error, {Subject::Kind::file, copied.copy.source}, code(copied.copy.source)));
    }
  }
  return report;
}

}  // namespace abibot
