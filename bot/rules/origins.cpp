#include "bot/rules/origins.hpp"

#include <algorithm>

#include "analyzers/base/text/text.hpp"
#include "bot/config/symptoms.hpp"

namespace abibot {

void add_origins(Report& report) {
  for (Finding& finding : report.findings) {
    const bool of_symbol = finding.rule == Rule::missing_symbol && finding.provided.empty();
    if (!of_symbol && (finding.rule != Rule::missing_library || !finding.folder.empty())) continue;
    const auto& origins = of_symbol ? symptoms().symbols : symptoms().libraries;
    const auto origin = std::ranges::find_if(origins, [&](const Symptoms::Origin& each) {
      return matches_any(each.names, of_symbol ? finding.symbol : finding.library);
    });
    if (origin == origins.end()) continue;
    finding.message += " " + origin->note;
    if (!origin->fix.empty()) finding.fix = origin->fix;
  }
}

}  // namespace abibot
