#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abibot/report.hpp"

namespace abibot {

struct SarifResult {
  std::string rule;
  Severity severity = Severity::note;
  std::string message;
  Location location;
  /// Tells one result from another across runs.
  std::string fingerprint;
  /// Only for a result that was compared with a base.
  std::optional<Status> status;
  std::optional<std::string> waived;
  std::vector<Suggestion> suggestions;
};

std::vector<SarifResult> sarif_results(const Report& report);

/// A SARIF 2.1.0 log of one run. Unchecked items become its notifications.
std::string sarif_log(const std::vector<SarifResult>& results, const std::vector<Unchecked>& unchecked);

}  // namespace abibot
