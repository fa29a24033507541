#include "bot/jobs/waivers.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/jobs/record.hpp"

namespace abibot {

std::vector<Waiver> changed_waivers(std::vector<Waiver> waivers, const WaiverChange& change) {
  const auto removed = std::erase_if(waivers, [&](const Waiver& earlier) { return earlier.id == change.waiver.id; });
  if (change.taken_back) {
    if (removed > 0) return waivers;
    throw Error(fmt::format("no command has waived {} here; a waiver in {} is removed there",
                            code(shorten(change.waiver.id, 40)), code(kRepositoryConfig)),
                Error::Kind::usage);
  }
  if (waivers.size() >= kWaiverLimit) {
    throw Error(fmt::format("a pull request can have {} waivers; put further ones in {}", kWaiverLimit,
                            code(kRepositoryConfig)),
                Error::Kind::usage);
  }
  waivers.push_back(change.waiver);
  return waivers;
}

void require_known_id(const Report& report, const std::string& id) {
  std::vector<std::string> ids;
  for (const Finding& finding : report.findings) {
    if (finding_id(finding) == id) return;
    if (counts(finding) && finding.severity != Severity::note) add_once(ids, finding_id(finding));
  }
  for (const Unchecked& item : report.unchecked) {
    if (unchecked_id(item) == id) return;
    if (!item.waived) add_once(ids, unchecked_id(item));
  }
  const auto nearest = nearest_word(id, ids);
  std::transform(ids.begin(), ids.end(), ids.begin(), code);
  const std::string hint = nearest       ? "; did you mean " + code(*nearest) + "?"
                           : ids.empty() ? ""
                                         : "; it has " + prose_list(ids);
  throw Error("the review has no finding " + code(id) + hint, Error::Kind::usage);
}

}  // namespace abibot
