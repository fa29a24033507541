#include "bot/jobs/check.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "analyzers/base/text/text.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/outline.hpp"

namespace abibot {

const Unchecked* awaited_item(const Report& report, FailOn fail_on) {
  if (fail_on == FailOn::never || verdict(report) == Verdict::error) return nullptr;
  const auto found = std::ranges::find_if(report.unchecked, [](const Unchecked& item) {
    return item.kind == Unchecked::Kind::unavailable && !item.waived;
  });
  return found == report.unchecked.end() ? nullptr : &*found;
}

Check::State check_state(const Report& report, FailOn fail_on) {
  const Verdict result = verdict(report);
  if (result == Verdict::ok) return Check::State::passed;
  const bool blocks = fail_on == FailOn::warning || (fail_on == FailOn::incomplete && result >= Verdict::incomplete) ||
                      (fail_on == FailOn::error && result == Verdict::error) ||
                      awaited_item(report, fail_on) != nullptr;
  return blocks ? Check::State::failed : Check::State::neutral;
}

std::vector<Annotation> annotations_of(const Report& report) {
  std::vector<Annotation> annotations;
  std::set<std::tuple<std::string, int, std::string>> seen;
  for (const Finding& finding : report.findings) {
    if (!counts(finding) || finding.location.file.empty()) continue;
    std::string title = finding.headline.empty() ? std::string(to_string(finding.rule)) : finding.headline;
    if (!finding.targets.empty()) title += " for " + name_targets(report, finding.targets);
    if (!seen.emplace(finding.location.file, finding.location.line, title).second) continue;
    std::string message = without_code_marks(finding.message);
    if (!finding.fix.empty()) message += "\nFix: " + without_code_marks(finding.fix);
    message += "\nFinding " + finding_id(finding) + " (" + std::string(to_string(finding.rule)) + ")";
    annotations.push_back({finding.location, finding.severity, without_code_marks(title), message});
  }
  std::stable_sort(annotations.begin(), annotations.end(),
                   [](const Annotation& a, const Annotation& b) { return a.severity > b.severity; });
  if (annotations.size() > kAnnotationLimit) annotations.resize(kAnnotationLimit);
  return annotations;
}

std::string without_code_marks(std::string_view prose) {
  return plain(replace_all(prose, "`", ""));
}

}  // namespace abibot
