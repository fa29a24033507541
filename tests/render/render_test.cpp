#include "bot/render/render.hpp"

#include <nlohmann/json.hpp>

#include "analyzers/base/text/text.hpp"
#include "bot/render/markup.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Report review_of(std::vector<Finding> findings) {
  return {.findings = std::move(findings),
          .base = "base",
          .head = "head",
          .pins = {{"a/cuda12.9", "acme", PinKind::sdk, "1", "2"}, {"a/cuda13.0", "acme", PinKind::sdk, "1", "2"}},
          .targets = {{"a/cuda12.9", "a", "cuda12.9"}, {"a/cuda13.0", "a", "cuda13.0"}, {"b/cpu", "b", "cpu"}}};
}

Finding break_in(std::vector<std::string> targets, Status status = Status::added) {
  return {.rule = Rule::missing_symbol,
          .status = status,
          .targets = std::move(targets),
          .location = {"requirements.txt", 3, 7},
          .subject = "acme",
          .headline = "`ext` does not load",
          .message = "It needs `f`.",
          .symbol = "_Z1fi"};
}

TEST(VerdictLine, NamesAGroupOnlyIfAllItsVariantsBreak) {
  EXPECT_EQ(verdict_line(review_of({break_in({"a/cuda12.9", "a/cuda13.0"}), break_in({"b/cpu"}, Status::fixed)})),
            "`ext` does not load for a. b is fixed.");
  EXPECT_EQ(verdict_line(review_of({break_in({"a/cuda13.0", "b/cpu"})})), "`ext` does not load for a/cuda13.0 and b.");
}

TEST(VerdictLine, NeverCallsTheUncheckedFine) {
  auto report = review_of({});
  EXPECT_EQ(verdict_line(report), "No ABI break found.");
  report.unchecked = {{"`image:1`", "offline", {"a/cuda13.0"}}};
  EXPECT_EQ(verdict_line(report), "Could not check `image:1`.");
  report.checked = {"Read `ext 1`."};
  EXPECT_EQ(verdict_line(report), "No ABI break found in what could be read. Could not check `image:1`.");
  EXPECT_THAT(render(report, Format::markdown),
              HasSubstr("| a | 12.9 | 1 → **2** | ✅ |\n| a | 13.0 | 1 → **2** | ❔ |"));
}

TEST(VerdictLine, NamesTheUncheckedItemThatTheChangeBrings) {
  auto report = review_of({});
  report.unchecked = {{"the wheel `other==1`", "offline"},
                      {.what = "the wheel `ext==2`", .subject = {Subject::Kind::distribution, "ext"}}};
  report.pins.push_back({"b/cpu", "ext", PinKind::wheel, "1", "2"});
  EXPECT_THAT(verdict_line(report), testing::EndsWith("Could not check the wheel `ext==2`, nor 1 other item."));
}

TEST(VerdictLine, SaysThatAnSdkChangesItsAbiThoughNoPinBreaks) {
  const Finding note{.severity = Severity::note, .targets = {"b/cpu"}, .caveat = "acme 1 → 2 changes the ABI"};
  EXPECT_EQ(verdict_line(review_of({note})),
            "No break found between the pins, but acme 1 → 2 changes the ABI: rebuild what uses it.");
  EXPECT_EQ(verdict_line(review_of({note, break_in({"b/cpu"})})), "`ext` does not load for b.");
}

TEST(Comment, ShowsAnOldFindingOnlyIfOneOfItsPinsMoves) {
  auto report = review_of({break_in({"a/cuda12.9"}, Status::existing)});
  EXPECT_THAT(render(report, Format::markdown), HasSubstr("It needs `f`."));
  report.findings[0].subject = "other";
  EXPECT_THAT(render(report, Format::markdown), Not(HasSubstr("It needs `f`.")));
}

TEST(Comment, IsCutToFitButKeepsTheVerdictAndTheCommands) {
  auto report = review_of({});
  for (int i = 0; i < 300; ++i) {
    auto& finding = report.findings.emplace_back(break_in({"a/cuda12.9"}));
    finding.subject = std::to_string(i);
    finding.message = std::string(3000, '*');
    finding.details.assign(20, finding.message);
  }
  report.verify = {{"a/cuda12.9", "python3 -c 'import ext'", "an ImportError"}};
  const auto comment = render(report, Format::markdown, {.limit = 20000});
  EXPECT_LE(comment.size(), 20000);
  EXPECT_THAT(comment, StartsWith("**`ext` does not load for a/cuda12.9.**"));
  EXPECT_THAT(comment, HasSubstr("python3 -c 'import ext'"));
  EXPECT_EQ(split(replace_all(comment, "<details", "\1"), '\1').size(),
            split(replace_all(comment, "</details", "\1"), '\1').size());
}

TEST(Markup, TextStaysText) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"ask @team.", "ask `@team`."},
      {"fixes #12", "fixes `#12`"},
      {"see https://host.example/a", "see `https://host.example/a`"},
      {"<img src=x> [a](b) **c**", R"(\<img src=x\> \[a\](b) \*\*c\*\*)"},
      {"one\n# two", R"(one \# two)"},
      {"/abibot waive 1 x", R"(\/abibot waive 1 x)"},
      {"open `code <b>", "open `code <b>`"},
      {"a\x1b[31m \xff", "a\uFFFD\\[31m \uFFFD"},
  };
  for (const auto& [text, escaped] : cases) EXPECT_EQ(markdown(text), escaped);
  EXPECT_EQ(markdown_block("```\n@team"), "````\n```\n@team\n````\n");
  EXPECT_THAT(markdown_fold("</summary> `a<b>`", ""), HasSubstr("&lt;/summary&gt; <code>a&lt;b&gt;</code>"));
  EXPECT_EQ(markdown_table({"a|b"}, {}), "| a\\|b |\n| --- |\n");
}

TEST(Json, LeavesOutWhatDoesNotApply) {
  auto finding = break_in({});
  finding.differences = {{4, "int", "unsigned int"}};
  const auto json = nlohmann::json::parse(render({{finding}}, Format::json));
  EXPECT_EQ(json["verdict"], "error");
  EXPECT_EQ(json["findings"][0]["differences"].dump(), R"([{"needed":"int","parameter":4,"provided":"unsigned int"}])");
  for (const char* key : {"targets", "fix", "library", "waived"})
    EXPECT_FALSE(json["findings"][0].contains(key)) << key;
}

TEST(Sarif, CarriesTheFixAndTheWaiverAndDropsWhatIsFixed) {
  auto finding = break_in({"b/cpu"});
  finding.suggestions = {{finding.location, "==2.0", "==1.0"}};
  finding.waived = "not loaded";
  const auto log =
      nlohmann::json::parse(render(review_of({finding, break_in({"a/cuda12.9"}, Status::fixed)}), Format::sarif));
  const auto& results = log["runs"][0]["results"];
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results[0]["suppressions"][0]["justification"], "not loaded");
  EXPECT_EQ(results[0]["fixes"][0]["artifactChanges"][0]["replacements"][0]["deletedRegion"].dump(),
            R"({"endColumn":12,"startColumn":7,"startLine":3})");
}

TEST(Terminal, IsColouredOnlyOnRequest) {
  const auto report = review_of({break_in({"b/cpu"})});
  EXPECT_THAT(render(report, Format::text), Not(HasSubstr("\033")));
  EXPECT_THAT(render(report, Format::text, {.colour = true}), HasSubstr("\033[1;31merror\033[0m"));
}

}  // namespace
}  // namespace abibot
