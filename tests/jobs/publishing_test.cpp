#include <string>
#include <vector>

#include "analyzers/base/text/text.hpp"
#include "bot/jobs/check.hpp"
#include "bot/jobs/consent.hpp"
#include "bot/jobs/own_text.hpp"
#include "bot/jobs/record.hpp"
#include "bot/jobs/suggestions.hpp"
#include "bot/jobs/waivers.hpp"
#include "bot/jobs/workflow.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

/// The first letter of the check's state, for `fail_on` from `warning` to `never`.
std::string states_of(const Report& report) {
  std::string letters;
  for (const FailOn fail_on : {FailOn::warning, FailOn::incomplete, FailOn::error, FailOn::never}) {
    letters += std::string_view("rpnf").at(static_cast<std::size_t>(check_state(report, fail_on)));
  }
  return letters;
}

TEST(Check, BlocksOnlyAsFailOnSays) {
  EXPECT_EQ(states_of({}), "pppp");
  EXPECT_EQ(states_of({.findings = {{.severity = Severity::warning}}}), "fnnn");
  EXPECT_EQ(states_of({.findings = {{.severity = Severity::error}}}), "fffn");
  using enum Unchecked::Kind;
  for (const auto kind : {opaque, malformed, limit, offline, refused}) {
    const Report report{.unchecked = {{.kind = kind}}};
    EXPECT_EQ(states_of(report), "ffnn") << to_string(kind);
    EXPECT_EQ(awaited_item(report, FailOn::error), nullptr) << to_string(kind);
  }
}

TEST(Check, ASourceThatIsUnavailableNeverPassesUnlessItIsWaived) {
  Report report{.unchecked = {{.what = "step"}, {.what = "index", .kind = Unchecked::Kind::unavailable}}};
  EXPECT_EQ(states_of(report), "fffn");
  EXPECT_EQ(awaited_item(report, FailOn::error), &report.unchecked[1]);
  EXPECT_EQ(awaited_item(report, FailOn::never), nullptr);

  // An error fails the check whatever the source would say, so there is nothing to wait for.
  report.findings = {{.severity = Severity::error}};
  EXPECT_EQ(awaited_item(report, FailOn::error), nullptr);
  report.findings.clear();
  report.unchecked[1].waived = "the mirror is gone";
  EXPECT_EQ(states_of(report), "ffnn");
}

TEST(Waivers, AnUncheckedItemHasAnIdToWaive) {
  const Report report{.unchecked = {{.what = "index"}}};
  const std::string id = unchecked_id(report.unchecked[0]);
  EXPECT_EQ(error_of([&] { require_known_id(report, id); }), "");
  EXPECT_EQ(error_of([&] { require_known_id(report, "x"); }), "the review has no finding `x`; it has `" + id + "`");
}

TEST(Waivers, AllThatAPullRequestMayHaveFitInItsComment) {
  std::vector<Waiver> waivers;
  // A quote takes the most room in the record, and a login has at most 40 letters.
  const std::string reason = std::string(kWaiverReasonLimit, '"') + " (by " + std::string(40, 'x') + ")";
  const auto waive = [&](std::size_t id) { waivers = changed_waivers(waivers, {{std::to_string(id), reason}}); };
  for (std::size_t id = 0; id < kWaiverLimit; ++id) waive(10000000 + id);
  EXPECT_EQ(error_of([&] { waive(10000000); }), "");
  EXPECT_EQ(error_of([&] { waive(1); }),
            "a pull request can have 50 waivers; put further ones in `.github/abibot.yaml`");
  const std::vector hosts(kConsentLimit, std::string(259, 'h'));
  EXPECT_LT(write_record({.waivers = waivers, .hosts = hosts}).size(), kContentLimit - 10000);
  EXPECT_EQ(changed_waivers(waivers, {.waiver = {.id = "10000007"}, .taken_back = true}).size(), kWaiverLimit - 1);
}

TEST(Consent, GrowsOnlyWhileItIsGivenAndUpToALimit) {
  const Consent given({"first.example"}, true);
  for (std::size_t host = 1; host < kConsentLimit; ++host) EXPECT_TRUE(given(std::to_string(host) + ".example"));
  EXPECT_FALSE(given("last.example"));
  const Consent later(read_record(write_record({.hosts = given.hosts()})).hosts);
  EXPECT_TRUE(later("first.example") && later("19.example"));
  EXPECT_FALSE(Consent({"first.example"})("other.example"));
}

TEST(Check, AnnotatesWhatCountsOnceWithTheGravestFirst) {
  const Finding error{.targets = {"chat"}, .location = {"a.txt", 2}, .headline = "`x` fails", .message = "No `y`."};
  Report report{.findings = {{.severity = Severity::note, .location = {"a.txt", 1}},
                             error,
                             error,
                             {.status = Status::existing, .location = {"a.txt", 3}},
                             {.location = {"a.txt", 4}, .waived = "known"},
                             {.headline = "nowhere"}}};
  const std::vector<Annotation> annotations = annotations_of(report);
  ASSERT_EQ(annotations.size(), 2U);
  EXPECT_EQ(annotations[0].title, "x fails for chat");
  EXPECT_EQ(annotations[0].message, "No y.\nFinding " + finding_id(error) + " (header-change)");

  for (int line = 10; line < 1000; ++line) report.findings.push_back({.location = {"a.txt", line}});
  EXPECT_EQ(annotations_of(report).size(), kAnnotationLimit);
}

TEST(CommentRecord, KeepsAnyReasonInsideItsHtmlComment) {
  const std::string reason = "--> @all größer\n";
  const std::string line = write_record({"abc", {{.id = "4f1c9a20", .reason = reason}}});
  EXPECT_EQ(line.find("-->"), line.size() - 4);
  const CommentRecord record = read_record(line + "The review");
  EXPECT_EQ(record.reviewed, "abc");
  ASSERT_EQ(record.waivers.size(), 1U);
  EXPECT_EQ(record.waivers[0].reason, reason);
}

TEST(CommentRecord, OneFromTheFirstReleaseIsReadWhole) {
  const CommentRecord record = read_record(
      "<!-- abibot:record 1 eyJyZXZpZXdlZCI6ImFiYyIsIndhaXZlcnMiOlt7ImlkIjoiNGYxYzlhMjAiLCJyZWFzb24iOiJrbm93biJ9XX0= "
      "-->\nText");
  EXPECT_EQ(record.reviewed, "abc");
  ASSERT_EQ(record.waivers.size(), 1U);
  EXPECT_EQ(record.waivers[0].id + " " + record.waivers[0].reason, "4f1c9a20 known");
}

TEST(CommentRecord, ADamagedOneIsEmptyAndALaterOneIsRefused) {
  for (const char* text :
       {"", "<!-- abibot:record ", "<!-- abibot:record 1 %%% -->", "<!-- abibot:record 1 W10= -->"}) {
    EXPECT_TRUE(read_record(text).waivers.empty()) << text;
  }
  EXPECT_EQ(error_of([] { read_record("<!-- abibot:record 2 e30= -->"); }),
            "the review comment has a record of version 2, and this abibot reads up to 1");
}

TEST(Workflow, TextCannotBecomeACommand) {
  EXPECT_EQ(without_workflow_commands("::error::a\n  ::b\r::c\n\u2003::d\nx ##[e] std::string"),
            ".::error::a\n  .::b\r.::c\n\u2003.::d\nx ## [e] std::string");
  EXPECT_EQ(annotation_command({{"a,line=9::b", 3}, Severity::warning, "50%: x", "one\n::two"}),
            "::warning file=a%2Cline=9%3A%3Ab,line=3,title=50%25%3A x::one%0A::two\n");
}

TEST(Suggestion, IsTheWholeLineAsItShouldRead) {
  TestRepository repository;
  const std::string commit = repository.commit(
      {{"crlf.toml", "\uFEFFa = \"2\"\r\n\tb2 = \"2\" # größer ```\r\n"}, {"hidden.toml", "a = \"2\" # \x1b[0m\n"}});
  const auto suggested = [&](const Location& location) {
    const Report report{
        .findings = {{.headline = "`b` fails", .fix = "Keep 1.", .suggestions = {{location, "2", "1"}}}},
        .plan = Plan{.edits = {{location, "2", "1"}}}};
    const auto found = line_suggestions(report, GitRepository(repository.path()), commit);
    return found.empty() ? "none" : found.front().content;
  };
  EXPECT_EQ(suggested({"crlf.toml", 2, 8}),
            "**`b` fails.** Keep 1.\n\n````suggestion\n\tb2 = \"1\" # größer ```\n````\n");
  EXPECT_THAT(suggested({"crlf.toml", 1, 6}), testing::HasSubstr("\n\uFEFFa = \"1\"\n"));
  for (const Location& location : {Location{"crlf.toml", 3}, {"crlf.toml", 2, 12}, {"gone", 1}, {"hidden.toml", 1}}) {
    EXPECT_EQ(suggested(location), "none") << to_string(location);
  }
}

TEST(Suggestion, AreTheWholePlanOrNone) {
  TestRepository repository;
  std::string text;
  for (int line = 1; line <= 20; ++line) text += "a==2 b==2\n";
  const std::string commit = repository.commit({{"pins", text}});
  const auto suggested = [&](const Plan& plan) {
    return line_suggestions({.plan = plan}, GitRepository(repository.path()), commit);
  };
  Plan plan{.edits = {{{"pins", 1, 9}, "2", "3\nc==1"}}};
  for (int line = 1; line <= 10; ++line) plan.edits.push_back({{"pins", line, 4}, "2", "1"});
  const auto found = suggested(plan);
  ASSERT_EQ(found.size(), kSuggestionLimit);
  EXPECT_THAT(found[0].content, testing::EndsWith("```suggestion\na==1 b==3\nc==1\n```\n"));
  EXPECT_NE(found[1].key, found[2].key);

  plan.edits.push_back({{"pins", 11, 4}, "2", "1"});
  EXPECT_EQ(suggested(plan).size(), 0U);
  const Suggestion edit{{"pins", 1, 4}, "2", "1"};
  EXPECT_EQ(suggested({.edits = {edit}, .commands = {"uv lock"}}).size(), 0U);
  EXPECT_EQ(suggested({.edits = {edit, {{"pins", 3, 9}, "2\na==2", "1\na==1"}}}).size(), 0U);
  EXPECT_THAT(suggested({.edits = {{{"pins", 3, 1}, "a==2 b==2\n", ""}}}).at(0).content,
              testing::EndsWith("```suggestion\n```\n"));
}

}  // namespace
}  // namespace abibot
