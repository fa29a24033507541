#pragma once

#include <string_view>
#include <vector>

#include "abibot/report.hpp"
#include "bot/config/config.hpp"

// Base against head, and targets into one report.

namespace abibot {

/// The head's report with a status for each finding, decided per id and target, and the base's findings that are gone.
///
/// A finding is new unless the base has it at the same or a higher severity. One that is absent from the head counts as
/// fixed only if the head could read all that the base did, which the caller says through `head_read_less`. What the
/// base left unchecked is listed if a finding may only seem new because of it.
Report settle(const Report& base, Report head, bool head_read_less);

/// Whether `head` has an unchecked item whose kind and subject no item of `base` has.
bool reads_less(const Report& base, const Report& head);

/// What is `unresolvable` for the first time needs no unchecked item too. An old failure keeps its item, because the
/// check passes over old findings.
void drop_explained_items(Report& report);

/// One report, in which findings and unchecked items that differ only in their targets are one.
Report merge_targets(const std::vector<Report>& reports);

/// Marks the findings and unchecked items that a waiver covers on the day `today` (YYYY-MM-DD), and notes where a
/// finding's has expired.
void apply_waivers(Report& report, const std::vector<Waiver>& waivers, std::string_view today);

}  // namespace abibot
