#include "bot/compare/settle.hpp"

#include "analyzers/base/text/text.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Finding missing(std::vector<std::string> targets, Severity severity = Severity::error) {
  return {.rule = Rule::missing_symbol,
          .severity = severity,
          .targets = std::move(targets),
          .subject = "acme",
          .symbol = "_Z1fi"};
}

std::vector<std::string> statuses(const Report& report) {
  std::vector<std::string> lines;
  lines.reserve(report.findings.size());
  for (const auto& finding : report.findings)
    lines.push_back(std::string(to_string(finding.status)) + " " + join(finding.targets, ","));
  return lines;
}

TEST(Settle, DecidesTheStatusForEachTarget) {
  EXPECT_THAT(statuses(settle({{missing({"a", "b"})}}, {{missing({"b", "c"})}}, false)),
              ElementsAre("new c", "existing b", "fixed a"));
}

TEST(Settle, AFindingWhoseSeverityRisesIsNew) {
  const Report warning{{missing({"a"}, Severity::warning)}};
  const Report error{{missing({"a"})}};
  EXPECT_THAT(statuses(settle(warning, error, false)), ElementsAre("new a"));
  EXPECT_THAT(statuses(settle(error, warning, false)), ElementsAre("existing a"));
}

TEST(Settle, WhatTheHeadCouldNotCheckIsNotFixed) {
  const Report base{{missing({"a"})}};
  const Report head{.unchecked = {{"acme", "the index failed"}}};
  EXPECT_THAT(settle(base, head, reads_less(base, head)).findings, IsEmpty());
}

TEST(Settle, SaysWhenAFindingMayOnlySeemNew) {
  const Report base{.unchecked = {{"acme", "the index failed"}}};
  EXPECT_THAT(settle(base, {{missing({"a"})}}, false).unchecked,
              ElementsAre(Unchecked{"acme before this change", "the index failed"}));
  EXPECT_THAT(settle(base, {}, false).unchecked, IsEmpty());
}

TEST(Settle, AnIdSurvivesMovesOfLineVersionAndTarget) {
  auto moved = missing({"b"});
  moved.location = {"other.txt", 9};
  moved.message = "acme 2.0 lacks it";
  EXPECT_EQ(finding_id(moved), finding_id(missing({"a"})));
  moved.symbol = "_Z1gi";
  EXPECT_NE(finding_id(moved), finding_id(missing({"a"})));
}

// Waivers hold ids, so they may never change.
TEST(Settle, IdsAreFixed) {
  EXPECT_EQ(finding_id(missing({})), must_run("printf 'missing-symbol\\nacme\\n_Z1fi' | sha256sum").substr(0, 8));
}

TEST(Settle, TargetsShareEqualFindings) {
  auto other = missing({"c"});
  other.message = "another version";
  EXPECT_THAT(statuses(merge_targets({{{missing({"a"})}}, {{missing({"b"})}}, {{other}}})),
              ElementsAre("new a,b", "new c"));
}

TEST(Settle, AnUncheckedItemIsWaivedByItsKindAndSubject) {
  const Unchecked item{.what = "acme 1.0", .subject = {Subject::Kind::distribution, "acme"}};
  Report report{.unchecked = {item, item}};
  report.unchecked[0].what = "acme 2.0";
  report.unchecked[1].kind = Unchecked::Kind::unavailable;
  apply_waivers(report, {{unchecked_id(item), "pure"}}, "2027-03-01");
  EXPECT_EQ(report.unchecked[0].waived, "pure");
  EXPECT_EQ(verdict(report), Verdict::incomplete);
  report.unchecked.pop_back();
  EXPECT_EQ(verdict(report), Verdict::ok);
}

TEST(Settle, AWaiverHoldsThroughItsLastDay) {
  const std::vector<Waiver> waivers = {{finding_id(missing({})), "not loaded", "2027-03-01"}};
  Report report{{missing({"a"})}};
  apply_waivers(report, waivers, "2027-03-02");
  EXPECT_EQ(verdict(report), Verdict::error);
  EXPECT_EQ(report.findings[0].message, " Its waiver ended on 2027-03-01.");
  apply_waivers(report, waivers, "2027-03-01");
  EXPECT_EQ(verdict(report), Verdict::ok);
  EXPECT_EQ(report.findings[0].waived, "not loaded");
}

}  // namespace
}  // namespace abibot
