#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/comparison.hpp"
#include "analyzers/header/record_shape.hpp"

namespace abibot {
namespace {

/// The innermost record that became, or ceased to be, trivial for calls.
const Record* passing_cause(const Comparison& comparison, const Record& record) {
  for (const Record* part : records_in_place(comparison.before, record)) {
    const Record* next = comparison.new_record(*part);
    if (next != nullptr && (part->passing == "address") != (next->passing == "address"))
      return passing_cause(comparison, *part);
  }
  return &record;
}

void compare_record_passing(Comparison& comparison, const Record& old, const Record& next) {
  const Crossing* crossing = comparison.exposure.crossing(old.name);
  if (old.passing == next.passing || crossing == nullptr || !crossing->is_passed) return;
  const auto text = [](const Record& record) {
    return record.passing == "address" ? "by address" : "in " + record.passing;
  };
  const std::string how = fmt::format("passed {}, not {}", text(next), text(old));
  if (Change* const* layout = find_in(comparison.relaid, old.name)) {
    (*layout)->details.push_back(fmt::format("{} is {}", code(old.name), how));
    return;
  }
  const std::string why = next.passing == "address"  ? "no longer trivial for calls, so "
                          : old.passing == "address" ? "now trivial for calls, so "
                                                     : "";
  Change& change = comparison.add_for_type(ChangeKind::passing_changed, Impact::binary, *passing_cause(comparison, old),
                                           why + how, text(old), text(next));
  attribute(change, Impact::binary, old.name);
  extend(change.affected, comparison.exposure.affected(old.name));
}

}  // namespace

void compare_passing(Comparison& comparison) {
  for (const auto& [name, old] : comparison.before.records) {
    if (const Record* next = comparison.new_record(old)) compare_record_passing(comparison, old, *next);
  }
}

}  // namespace abibot
