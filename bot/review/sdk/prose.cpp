#include "bot/review/sdk/prose.hpp"

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {

std::string crate_title(const BuiltCrate& built) {
  const bool ranged =
      built.crate.version && !built.pins.empty() && contains(built.pins.front().text, built.crate.label);
  return code(built.crate.name + " " + (ranged ? built.pins.front().text : built.crate.label));
}

std::string change_title(const Change& change) {
  return code(change.entity) + ": " + change.summary;
}

std::string sdk_evidence(const Sdk& sdk) {
  return fmt::format("The {} headers at {}{}, commit {}.", sdk.library->name,
                     sdk.checkout.is_branch ? "the branch " : "", sdk.label(), code(sdk.checkout.commit.substr(0, 10)));
}

std::vector<Unchecked> unchecked_in(const std::string& subject, const std::vector<Unchecked>& items,
                                    const Stack& stack) {
  std::vector<Unchecked> named;
  named.reserve(items.size());
  for (const auto& item : items) {
    named.push_back({item.what.empty() ? subject : item.what + " of " + subject, item.reason, {stack.target}});
  }
  return named;
}

Report header_gaps(const HeaderChanges& changes, const Stack& stack) {
  Report report;
  const std::string sdk = "the " + stack.library->name + " SDK";
  for (const auto& item : changes.unchecked) {
    if (has(changes.parsed_anyway, item.what)) {
      report.checked.push_back(
          fmt::format("{} of {} parses without errors, but {}.", code(item.what), sdk, item.reason));
    } else {
      extend(report.unchecked, unchecked_in(sdk, {item}, stack));
    }
  }
  return report;
}

}  // namespace abibot
