#include "bot/rules/sdk_prose.hpp"

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {

std::string crate_title(const BuiltCrate& built) {
  const bool ranged = built.crate.version && !built.pins.empty() && built.pins.front().name == built.crate.name &&
                      contains(built.pins.front().text, built.crate.label);
  return code(built.crate.name + " " + (ranged ? built.pins.front().text : built.crate.label));
}

std::string change_title(const Change& change) {
  return code(change.entity) + ": " + change.summary;
}

std::vector<Unchecked> unchecked_in(const Subject& subject, const std::string& whole, std::vector<Unchecked> items) {
  for (auto& item : items) {
    item.subject = item.what.empty() ? subject : Subject{Subject::Kind::header, subject.name + "/" + item.what};
    item.what = item.what.empty() ? whole : item.what + " of " + whole;
  }
  return items;
}

Report header_gaps(const HeaderChanges& changes, const Stack& stack) {
  Report report;
  const std::string sdk = "the " + stack.library->name + " SDK";
  for (const auto& item : changes.unchecked) {
    if (has(changes.parsed_anyway, item.what)) {
      report.checked.push_back(
          fmt::format("{} of {} parses without errors, but {}.", code(item.what), sdk, item.reason));
    } else {
      extend(report.unchecked, unchecked_in({Subject::Kind::sdk, stack.library->name}, sdk, {item}));
    }
  }
  return report;
}

}  // namespace abibot
