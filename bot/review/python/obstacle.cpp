#include "bot/review/python/obstacle.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {

std::string obstacle_clause(const Finding& finding) {
  const auto object = code(finding.object);
  if (finding.rule == Rule::missing_library) return fmt::format("{} misses {}", object, code(finding.library));
  if (finding.rule == Rule::missing_version) {
    return fmt::format("{} misses version {} of {}", object, code(finding.version), code(finding.library));
  }
  if (finding.rule != Rule::missing_symbol) return finding.headline;
  auto clause =
      fmt::format("{} misses {}", object, code(shorten(finding.entity.empty() ? finding.symbol : finding.entity, 200)));
  if (!finding.differences.empty()) {
    const auto& [parameter, needed, provided, name, kind] = finding.differences.front();
    if (parameter > 0 && !needed.empty() && !provided.empty()) {
      clause += fmt::format(", whose parameter {} is {}, not {}", parameter, code(provided), code(needed));
    }
  }
  return clause;
}

Fit fit_from(const Report& report) {
  const auto error = std::ranges::find(report.findings, Severity::error, &Finding::severity);
  if (error != report.findings.end()) return {false, obstacle_clause(*error), error->subject};
  if (!report.unchecked.empty()) {
    return {.reason = fmt::format("{}: {}", report.unchecked.front().what, report.unchecked.front().reason)};
  }
  const auto layout = std::ranges::find(report.findings, Rule::layout_mismatch, &Finding::rule);
  if (layout == report.findings.end()) return {true, "all symbols resolve"};
  return {.fits = true, .reason = "all symbols resolve, but " + layout->headline, .warnings = true};
}

}  // namespace abibot
