#include "bot/sources/url.hpp"

#include "bot/sources/http.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

TEST(Url, APatternMatchesOnlyItsHostAndPort) {
  const std::vector<std::tuple<std::string, std::string, bool>> cases = {
      {"git.example", "https://GIT.example/a", true},
      {"git.example", "https://git.example:8443/a", false},
      {"git.example:8443", "https://git.example:8443/a", true},
      {"git.example", "https://git.example.other.example/", false},
      {"git.example", "https://git.example@other.example/", false},
      {"git.example", "https://other.example/git.example", false},
      {"git.example", "https://other.example#@git.example", false},
      {"*.cdn.example", "https://a.b.cdn.example/", true},
      {"*.cdn.example", "https://notcdn.example/", false},
  };
  for (const auto& [pattern, url, matches] : cases) EXPECT_EQ(host_matches(pattern, parse_url(url)), matches) << url;
}

TEST(Url, IsDisplayedWithoutSecrets) {
  EXPECT_EQ(display_url("https://user:p@ss@host.example/a@b?signature=1#x"), "https://host.example/a@b");
}

TEST(Url, OnlyTheRelationNamesTheNextPage) {
  const auto next = [](const std::string& links) {
    return HttpResponse{.url = "https://host.example/list", .headers = {{"link", links}}}.next_page();
  };
  EXPECT_EQ(next(R"(</list?page=1>; rel="prev", </list?page=3>; rel="next")"), "https://host.example/list?page=3");
  EXPECT_EQ(next("</list?page=3>; rel=next"), "https://host.example/list?page=3");
  EXPECT_EQ(next(R"(</next>; rel="last"; title="next to none")"), "");
}

TEST(Url, ALoginIsNotSentInClear) {
  const Http http({.logins = {{"index.example", "", "secret"}}});
  EXPECT_NE(http.login_for("https://index.example/simple"), nullptr);
  EXPECT_EQ(http.login_for("http://index.example/simple"), nullptr);
  EXPECT_EQ(http.login_for("https://other.example/simple"), nullptr);
}

}  // namespace
}  // namespace abibot
