#include "analyzers/base/text/text.hpp"

#include "tests/support/testing.hpp"

namespace abibot {
namespace {

TEST(Text, TheShellReadsAQuotedWordBack) {
  for (const std::string word :
       {"", "plain", "two words", "it's", "$(echo x)", "`echo x`", "a;b|c&d", "*", "~", "a\nb", "\\", "\"", "#x"}) {
    EXPECT_EQ(must_run("printf '[%s]' " + shell_quote(word)), "[" + word + "]");
  }
}

TEST(Text, APathCannotClimbOutOfItsRoot) {
  EXPECT_EQ(resolve_path("a/b", "../c/./d"), "a/c/d");
  EXPECT_EQ(resolve_path("a", "/b"), "b");
  EXPECT_EQ(resolve_path("a", "../../b"), std::nullopt);
}

TEST(Text, ShorteningKeepsCharactersWhole) {
  EXPECT_EQ(shorten("aéé", 5), "aéé");
  EXPECT_EQ(shorten("aééé", 5), "a…");
}

TEST(Text, LongListsAreCounted) {
  EXPECT_EQ(prose_list({"a", "b", "c"}, "or", 2), "a, b or c");
  EXPECT_EQ(prose_list({"a", "b", "c", "d"}, "and", 2), "a, b and 2 more");
}

}  // namespace
}  // namespace abibot
