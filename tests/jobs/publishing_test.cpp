#include <string>
#include <vector>

#include "analyzers/base/text/text.hpp"
#include "bot/jobs/check.hpp"
#include "bot/jobs/record.hpp"
#include "bot/jobs/suggestions.hpp"
#include "bot/jobs/workflow.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

TEST(Check, BlocksOnlyAsFailOnSays) {
  const auto states = [](FailOn fail_on) {
    std::string letters;
    for (const Verdict verdict : {Verdict::ok, Verdict::warning, Verdict::incomplete, Verdict::error}) {
      letters += std::string_view("rpnf").at(static_cast<std::size_t>(check_state(verdict, fail_on)));
    }
    return letters;
  };
  EXPECT_EQ(states(FailOn::warning), "pfff");
  EXPECT_EQ(states(FailOn::incomplete), "pnff");
  EXPECT_EQ(states(FailOn::error), "pnnf");
  EXPECT_EQ(states(FailOn::never), "pnnn");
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
        .findings = {{.headline = "`b` fails", .fix = "Keep 1.", .suggestions = {{location, "2", "1"}}}}};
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

TEST(Suggestion, AReviewHasALimitedNumber) {
  TestRepository repository;
  Finding finding;
  std::string text;
  for (int line = 1; line <= 20; ++line) {
    text += "a==2\n";
    finding.suggestions.push_back({{"requirements.txt", line}, "2", "1"});
  }
  const std::string commit = repository.commit({{"requirements.txt", text}});
  EXPECT_EQ(line_suggestions({.findings = {finding}}, GitRepository(repository.path()), commit).size(),
            kSuggestionLimit);
}

}  // namespace
}  // namespace abibot
