#include "bot/jobs/slash_command.hpp"

#include <string>
#include <vector>

#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using Commands = std::vector<SlashCommand>;

TEST(SlashCommand, OrdinaryFormsReadAlike) {
  for (const char* comment : {"/abibot recheck chat", "\uFEFF/abibot recheck chat\r\n", "  /ABIbot \t Recheck  chat ",
                              "/abibot\u00a0recheck\u00a0chat", "Größe?\r\n\r\n/abibot recheck: chat\r\nThanks",
                              "> quoted\n\n/abibot recheck chat", "```\ncode\n```\n/abibot recheck chat",
                              "```a``` and `<pre>`\n/abibot recheck chat", "<!--\nx\n-->\n/abibot recheck chat",
                              "vector<predicate>\n/abibot recheck chat"}) {
    EXPECT_EQ(read_slash_commands(comment), (Commands{{"recheck", "chat"}})) << comment;
  }
}

TEST(SlashCommand, CodeQuotesAndProseHoldNone) {
  for (const char* comment :
       {"", "try /abibot help", "/abibots help", "> /abibot help", "`/abibot help`", "    /abibot help",
        "\t/abibot help", "```\n/abibot help\n```", "~~~sh\n```\n/abibot help\n~~~", "````\n```\n/abibot help\n````",
        "```\r\n/abibot help", "- ```\n  /abibot help\n  ```", "<!--\n/abibot help\n-->", "<PRE>\n/abibot help\n</PRE>",
        "<blockquote>\n/abibot help\n</blockquote>", "```\n``` not the end\n/abibot help",
        "```\n    ```\n/abibot help\n```"}) {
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

}  // namespace
}  // namespace abibot
