#include "bot/compare/header_change.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/rules/sdk_prose.hpp"

namespace abibot {
namespace {

struct RankedChange {
  const Change* change;
  /// The crates that use it.
  std::vector<std::string> users;
};

/// Breaks only. Those that a binding uses come first, and among equals a changed signature, which says most in a line.
std::vector<RankedChange> ranked_breaks(const SdkFacts& facts, const HeaderChanges& changes, const Stack& before) {
  std::vector<RankedChange> breaks;
  for (const auto& change : changes.changes) {
    if (change.impact != Impact::compatible) breaks.push_back({&change});
  }
  for (const auto& built : breaks.empty() ? std::vector<BuiltCrate>() : before.crates) {
    try {
      const auto& uses = facts.binding(built.crate, *before.sdk, built.settings).uses;
      for (auto& each : breaks) {
        if (touches(*each.change, uses)) add_once(each.users, code(built.crate.name));
      }
    } catch (const Error&) {
      continue;  // Only the order is lost.
    }
  }
  std::ranges::stable_sort(breaks, {}, [](const RankedChange& each) {
    return std::tuple(each.users.empty(), each.change->impact != Impact::binary,
                      each.change->kind != ChangeKind::parameters_changed);
  });
  return breaks;
}

std::string clean_advice(const Stack& stack) {
  std::vector<std::string> commands;
  for (const auto& built : stack.crates) add_once(commands, code("cargo clean -p " + shell_quote(built.crate.name)));
  if (commands.empty()) return {};
  return "Run " + prose_list(commands) + " before the next build: objects left from the old headers fail to link.";
}

Finding header_finding(const SdkFacts& facts, const HeaderChanges& changes, const Stack& before, const Stack& after) {
  const auto count = [&](Impact impact) { return std::ranges::count(changes.changes, impact, &Change::impact); };
  const auto breaks = ranked_breaks(facts, changes, before);
  const auto move = fmt::format("{} {} → {}", after.library->name, before.sdk->label, after.sdk->label);
  Finding finding{
      .rule = Rule::header_change,
      .severity = Severity::note,
      .targets = {after.target},
      .location = after.sdk_pin->location,
      .subject = after.library->name,
      .headline = "Header changes in " + move + ", none of them a break",
      .message = fmt::format("The public headers have {}, {} and {}.", counted(count(Impact::binary), "binary break"),
                             counted(count(Impact::source), "source break"),
                             counted(count(Impact::compatible), "compatible change")),
      .evidence = {before.sdk->evidence, after.sdk->evidence}};
  for (const auto& [change, users] : breaks) {
    finding.details.push_back(fmt::format("{} ({} break{})", change_title(*change), to_string(change->impact),
                                          users.empty() ? "" : ", used by " + prose_list(users)));
  }
  if (breaks.empty()) {
    for (const auto& change : changes.changes) finding.details.push_back(change_title(change));
    return finding;
  }
  finding.headline = fmt::format("{} changes in {}, such as {}", count(Impact::binary) > 0 ? "ABI" : "API", move,
                                 change_title(*breaks.front().change));
  if (count(Impact::binary) == 0) return finding;
  finding.fix = clean_advice(after);
  finding.caveat = move + " changes the ABI";
  return finding;
}

}  // namespace

Report check_header_change(const SdkFacts& facts, const Stack& before, const Stack& after) {
  Report report;
  if (!before.sdk_pin || !after.sdk_pin || !after.sdk || before.sdk_pin->text == after.sdk_pin->text) return report;
  const auto& name = after.library->name;
  const auto what =
      fmt::format("the {} headers from {} to {}", name, code(before.sdk_pin->text), code(after.sdk_pin->text));
  if (!before.sdk) {
    Unchecked& item = report.unchecked.emplace_back(before.unchecked.front());
    item.what = what;
    item.targets = {after.target};
    return report;
  }
  try {
    const auto& changes = facts.changes(*before.sdk, *after.sdk);
    report.append(header_gaps(changes, after));
    if (changes.changes.empty()) {
      report.checked.push_back("No change in " + what + ".");
    } else {
      report.findings.push_back(header_finding(facts, changes, before, after));
    }
  } catch (const Error& error) {
    report.unchecked.push_back(unchecked_by(error, {Subject::Kind::sdk, name}, what));
  }
  if (after.target.empty()) return report;
  for (Unchecked& item : report.unchecked) item.targets = {after.target};
  return report;
}

}  // namespace abibot
