#include "abibot/report.hpp"

#include <algorithm>
#include <array>

#include "analyzers/support/digest.hpp"
#include "analyzers/support/lists.hpp"
#include "analyzers/support/text.hpp"

namespace abibot {

void Report::append(const Report& other) {
  for (const auto& finding : other.findings) add_once(findings, finding);
  for (const auto& item : other.unchecked) add_once(unchecked, item);
  for (const auto& command : other.verify) add_once(verify, command);
  for (const auto& sentence : other.checked) add_once(checked, sentence);
}

std::string finding_id(const Finding& finding) {
  const std::string& what = !finding.symbol.empty()    ? finding.symbol
                            : !finding.entity.empty()  ? finding.entity
                            : !finding.version.empty() ? finding.version
                                                       : finding.library;
  return sha256_hex(join({std::string(to_string(finding.rule)), finding.subject, what}, "\n")).substr(0, 8);
}

bool counts(const Finding& finding) {
  return finding.status == Status::added && !finding.waived;
}

Verdict verdict(const Report& report) {
  const auto any = [&](Severity severity) {
    return std::ranges::any_of(report.findings, [&](const Finding& f) { return counts(f) && f.severity == severity; });
  };
  if (any(Severity::error)) return Verdict::error;
  if (!report.unchecked.empty()) return Verdict::incomplete;
  return any(Severity::warning) ? Verdict::warning : Verdict::ok;
}

std::string_view to_string(Rule rule) {
  constexpr std::array kNames = {"header-change",    "binding-does-not-compile", "sdk-runtime-skew", "lock-mismatch",
                                 "missing-symbol",   "missing-library",          "missing-version",  "layout-mismatch",
                                 "cuda-mismatch",    "gpu-code-missing",         "tag-mismatch",     "pin-replaced",
                                 "duplicate-library"};
  return kNames.at(static_cast<std::size_t>(rule));
}

std::string_view to_string(Severity severity) {
  return std::array{"note", "warning", "error"}.at(static_cast<std::size_t>(severity));
}

std::string_view to_string(Status status) {
  return std::array{"new", "fixed", "existing"}.at(static_cast<std::size_t>(status));
}

std::string_view to_string(Verdict verdict) {
  return std::array{"ok", "warning", "incomplete", "error"}.at(static_cast<std::size_t>(verdict));
}

}  // namespace abibot
