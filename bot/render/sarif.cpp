#include "bot/render/sarif.hpp"

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/render/formats.hpp"
#include "bot/render/json.hpp"
#include "bot/render/markup.hpp"

namespace abibot {
namespace {

/// Square brackets would start an embedded link.
OutputJson sarif_message(const std::string& text) {
  return {{"text", replace_all(replace_all(plain(text), "[", "\\["), "]", "\\]")}};
}

OutputJson sarif_artifact(const Location& location) {
  return {{"uri", percent_encode(location.file, "/")}};
}

OutputJson sarif_fix(const std::vector<Suggestion>& suggestions) {
  OutputJson changes;
  for (const auto& edit : suggestions) {
    const OutputJson region = {{"startLine", edit.location.line},
                               {"startColumn", edit.location.column},
                               {"endColumn", edit.location.column + edit.before.size()}};
    const OutputJson replacement = {{"deletedRegion", region}, {"insertedContent", {{"text", edit.after}}}};
    changes.push_back(
        {{"artifactLocation", sarif_artifact(edit.location)}, {"replacements", OutputJson::array({replacement})}});
  }
  return {{"artifactChanges", changes}};
}

OutputJson sarif_result(const SarifResult& result) {
  OutputJson object = {
      {"ruleId", result.rule}, {"level", to_string(result.severity)}, {"message", sarif_message(result.message)}};
  if (!result.location.file.empty()) {
    OutputJson place = {{"artifactLocation", sarif_artifact(result.location)}};
    if (result.location.line > 0) place["region"] = {{"startLine", result.location.line}};
    object["locations"].push_back({{"physicalLocation", place}});
  }
  if (!result.fingerprint.empty()) object["partialFingerprints"] = {{"abibot/v1", result.fingerprint}};
  if (result.status) object["baselineState"] = result.status == Status::added ? "new" : "unchanged";
  if (result.waived) object["suppressions"].push_back({{"kind", "external"}, {"justification", *result.waived}});
  if (!result.suggestions.empty()) object["fixes"].push_back(sarif_fix(result.suggestions));
  return object;
}

}  // namespace

std::string sarif_log(const std::vector<SarifResult>& results, const std::vector<Unchecked>& unchecked) {
  auto rules = OutputJson::array();
  auto list = OutputJson::array();
  for (const auto& result : results) {
    const OutputJson rule = {{"id", result.rule}};
    if (!has(rules, rule)) rules.push_back(rule);
    list.push_back(sarif_result(result));
  }
  OutputJson invocation = {{"executionSuccessful", true}};
  for (const auto& item : unchecked) {
    invocation["toolExecutionNotifications"].push_back(
        {{"level", "warning"}, {"message", sarif_message(fmt::format("Not checked: {}: {}", item.what, item.reason))}});
  }
  const OutputJson run = {{"tool", {{"driver", {{"name", "abibot"}, {"version", ABIBOT_VERSION}, {"rules", rules}}}}},
                          {"invocations", OutputJson::array({invocation})},
                          {"results", list}};
  return dump_json({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", OutputJson::array({run})}});
}

std::vector<SarifResult> sarif_results(const Report& report) {
  std::vector<SarifResult> results;
  for (const auto& finding : report.findings) {
    // Code scanning closes an alert when its result is gone, and would keep one that is marked as absent.
    if (finding.status == Status::fixed) continue;
    auto message = finding.message;
    if (!finding.targets.empty()) message += " Targets: " + join(finding.targets, ", ") + ".";
    if (!finding.fix.empty()) message += " Fix: " + finding.fix;
    results.push_back({std::string(to_string(finding.rule)), finding.severity, message,
                       finding.location.file.empty() ? Location{finding.object} : finding.location, finding_id(finding),
                       report.base.empty() ? std::nullopt : std::optional(finding.status), finding.waived,
                       finding.suggestions});
  }
  return results;
}

std::string report_sarif(const Report& report) {
  return sarif_log(sarif_results(report), report.unchecked);
}

}  // namespace abibot
