#include "bot/jobs/slash_command.hpp"

#include <string>
#include <vector>

#include "bot/jobs/try_arguments.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using Commands = std::vector<SlashCommand>;

TEST(SlashCommand, OrdinaryFormsReadAlike) {
  for (const char* comment : {"/abibot recheck chat", "\uFEFF/abibot recheck chat\r\n", "  /ABIbot \t Recheck  chat ",
                              "/abibot\u00a0recheck\u00a0chat", "Größe?\r\n\r\n/abibot recheck: chat\r\nThanks",
                              "> quoted\n\n/abibot recheck chat", "```\ncode\n```\n/abibot recheck chat",
                              "```a``` and `<pre>`\n/abibot recheck chat", "<!--\nx\n-->\n/abibot recheck chat",
                              "vector<predicate>\n/abibot recheck chat", "<img src=x>\n/abibot recheck chat",
                              "- done\n/abibot recheck chat", "/abibot recheck chat\n---"}) {
    EXPECT_EQ(read_slash_commands(comment), (Commands{{"recheck", "chat"}})) << comment;
  }
}

TEST(SlashCommand, CodeQuotesAndProseHoldNone) {
  for (const char* comment :
       {"", "try /abibot help", "/abibots help", "> /abibot help", "`/abibot help`", "    /abibot help",
        "\t/abibot help", "```\n/abibot help\n```", "~~~sh\n```\n/abibot help\n~~~", "````\n```\n/abibot help\n````",
        "```\r\n/abibot help", "- ```\n  /abibot help\n  ```", "<!--\n/abibot help\n-->", "<PRE>\n/abibot help\n</PRE>",
        "<blockquote>\n/abibot help\n</blockquote>", "```\n``` not the end\n/abibot help",
        "```\n    ```\n/abibot help\n```", "Type `\n/abibot help\n` here",
        "<blockquote>\n\n/abibot help\n\n</blockquote>"}) {
    EXPECT_EQ(read_slash_commands(comment), Commands{}) << comment;
  }
}

TEST(SlashCommand, ACommentCanHoldSeveral) {
  EXPECT_EQ(read_slash_commands("/abibot\n/abibot waive 4f1c9a20 Not loaded.\n/abibot recheck."),
            (Commands{{"help", ""}, {"waive", "4f1c9a20 Not loaded."}, {"recheck", ""}}));
}

TEST(SlashCommand, ExplainTakesTheRestOfTheComment) {
  EXPECT_EQ(read_slash_commands("/abibot explain first\r\n```text\r\nsecond\r\n/abibot help\r\n```\r\n> third"),
            (Commands{{"explain", "first\nsecond\n/abibot help\nthird\n"}}));
}

TEST(SlashCommand, TheLongestCommentIsRead) {
  for (const std::string mark : {">", "[", "- ", "*a ", "`", "<"}) {
    std::string comment;
    while (comment.size() < 65000) comment += mark;
    EXPECT_EQ(read_slash_commands(comment + " x\n\n/abibot help"), (mark == "`" ? Commands{} : Commands{{"help", ""}}))
        << mark;
  }
}

TEST(SlashCommand, OnlyTheStartOfAHugeCommentIsSearched) {
  EXPECT_EQ(read_slash_commands(std::string((256 << 10) - 2, 'x') + "\n/abibot help").size(), 1U);
  EXPECT_EQ(read_slash_commands(std::string(256 << 10, 'x') + "\n/abibot help").size(), 0U);
  EXPECT_EQ(read_slash_commands("/abibot explain\n" + std::string(1 << 20, 'x')).at(0).arguments.size(),
            (1U << 20) + 1);
}

std::string tried(const std::string& arguments) {
  std::string text;
  for (const WhatIf& what_if : read_try_arguments(arguments)) text += what_if.name + " " + what_if.version + ";";
  return text;
}

TEST(Try, TakesVersionsRangesAndImages) {
  EXPECT_EQ(tried("a==1.2, `b == v2+cu130`"), "a 1.2;b v2+cu130;");
  EXPECT_EQ(tried("'a>=1,<2' b >= 1, != 1.5 c==1.* d~=2.0"), "a >=1,<2;b >=1,!=1.5;c ==1.*;d ~=2.0;");
  EXPECT_EQ(tried("cuda:13.0 registry.example:5000/a/b:1 c@sha256:ab d:1@sha256:ab"),
            "cuda 13.0;registry.example:5000/a/b 1;c @sha256:ab;d 1@sha256:ab;");
  for (const char* wrong : {"", "again", "a=1", "a==", "==1", "a=>1", "a:", "registry.example:5000/a", "a==1 b"}) {
    EXPECT_THAT(error_of([&] { tried(wrong); }), testing::StartsWith("`try` takes one or more of")) << wrong;
  }
}

}  // namespace
}  // namespace abibot
