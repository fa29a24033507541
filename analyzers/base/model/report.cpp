#include "abibot/report.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <unordered_map>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// `text` gives a string that few items share, which keeps this linear.
template <class T>
void add_new(std::vector<T>& list, const std::vector<T>& more, auto text) {
  if (more.empty()) return;
  const auto hash = [&](const T& item) { return std::hash<std::string>()(std::invoke(text, item)); };
  std::unordered_multimap<std::size_t, std::size_t> places;
  for (std::size_t i = 0; i < list.size(); ++i) places.emplace(hash(list[i]), i);
  for (const auto& item : more) {
    const auto [first, last] = places.equal_range(hash(item));
    if (std::any_of(first, last, [&](const auto& place) { return list[place.second] == item; })) continue;
    places.emplace(hash(item), list.size());
    list.push_back(item);
  }
}

}  // namespace

void Report::append(const Report& other) {
  add_new(findings, other.findings, &Finding::message);
  add_new(unchecked, other.unchecked, &Unchecked::what);
  add_new(verify, other.verify, &Verification::command);
  add_new(checked, other.checked, std::identity());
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
  if (!std::ranges::all_of(report.unchecked, [](const Unchecked& item) { return item.waived.has_value(); })) {
    return Verdict::incomplete;
  }
  return any(Severity::warning) ? Verdict::warning : Verdict::ok;
}

namespace {

constexpr std::array kRuleNames = {"header-change",
                                   "binding-does-not-compile",
                                   "sdk-runtime-skew",
                                   "lock-mismatch",
                                   "missing-symbol",
                                   "missing-library",
                                   "missing-version",
                                   "layout-mismatch",
                                   "cuda-mismatch",
                                   "gpu-code-missing",
                                   "tag-mismatch",
                                   "pin-replaced",
                                   "duplicate-library",
                                   "unresolvable",
                                   "built-before-replacement",
                                   "c-api-mismatch",
                                   "internals-mismatch",
                                   "executable-stack",
                                   "load-order",
                                   "stage-mismatch",
                                   "python-mismatch",
                                   "version-mismatch",
                                   "gpu-code-dropped",
                                   "ptx-too-new",
                                   "newer-driver",
                                   "load-failure"};

}  // namespace

std::vector<Rule> all_rules() {
  std::vector<Rule> rules(kRuleNames.size());
  for (std::size_t i = 0; i < rules.size(); ++i) rules[i] = static_cast<Rule>(i);
  return rules;
}

std::string_view to_string(Rule rule) {
  return kRuleNames.at(static_cast<std::size_t>(rule));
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
