#include "bot/forge/account.hpp"

#include <string>
#include <tuple>
#include <vector>

#include "analyzers/base/secrets/secrets.hpp"
#include "bot/forge/address.hpp"
#include "bot/forge/forge.hpp"
#include "bot/render/markup.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using AddressCases = std::vector<std::tuple<std::string, ForgeKind, std::string>>;

void expect_addresses(ForgeAddress (*read)(const std::string&), const AddressCases& cases, std::int64_t pull) {
  for (const auto& [text, kind, api_url] : cases) {
    SCOPED_TRACE(text);
    const ForgeAddress address = read(text);
    EXPECT_EQ(address.options.kind, kind);
    EXPECT_EQ(address.options.api_url, api_url);
    EXPECT_EQ(address.repository.name, "acme/pull");
    EXPECT_EQ(address.pull, pull);
  }
}

TEST(Address, OfAPullRequest) {
  expect_addresses(
      pull_request_address,
      {{"https://github.com/acme/pull/pull/12", ForgeKind::github, "https://api.github.com"},
       {" https://github.com/acme/pull/pull/12/files?w=1#x\n", ForgeKind::github, "https://api.github.com"},
       {"https://git.example/acme/pull/pull/12", ForgeKind::github, "https://git.example/api/v3"},
       {"https://acme.ghe.com/acme/pull/pull/12", ForgeKind::github, "https://api.acme.ghe.com"},
       {"http://u:p@git.example:81/sub/acme/pull/pulls/12", ForgeKind::gitea, "http://git.example:81/sub/api/v1"}},
      12);
  for (const std::string text : {"12", "https://github.com/acme/product", "https://github.com/acme/product/pull/x"}) {
    EXPECT_EQ(error_of([&] { pull_request_address(text); }),
              "`" + text + "` is not the address of a pull request, such as https://github.com/OWNER/NAME/pull/12");
  }
}

TEST(Address, OfARemote) {
  expect_addresses(remote_address,
                   {{"https://x:secret@github.com/acme/pull.git", ForgeKind::github, "https://api.github.com"},
                    {"git@github.com:acme/pull.git", ForgeKind::github, "https://api.github.com"},
                    {"ssh://git@github.example:22/acme/pull", ForgeKind::github, "https://github.example/api/v3"},
                    {"http://git.example:3000/acme/pull/", ForgeKind::gitea, "http://git.example:3000/api/v1"}},
                   0);
  EXPECT_EQ(error_of([] { remote_address("/srv/product"); }),
            "the remote `/srv/product` is not a repository on a forge");
}

TEST(Account, FetchesFromItsOwnHostWhateverAPayloadSays) {
  const std::vector<std::tuple<std::string, std::string, std::string>> cases = {
      {"", "", "https://github.com/acme/product.git"},
      {"", "https://other.example/acme/product.git", "https://github.com/acme/product.git"},
      {"", "https://u:p@github.com/git/acme/product", "https://github.com/git/acme/product"},
      {"", "/srv/product", "https://github.com/acme/product.git"},
      {"https://git.example/api/v3/", "http://git.example/acme/product.git", "https://git.example/acme/product.git"},
      {"https://api.acme.ghe.com", "", "https://acme.ghe.com/acme/product.git"},
  };
  for (const auto& [api_url, stated, expected] : cases) {
    const ForgeAccount account({.api_url = api_url, .offline = true});
    EXPECT_EQ(account.open({.name = "acme/product", .clone_url = stated})->clone_url(), expected) << stated;
  }
}

TEST(Account, RefusesWhatCannotWork) {
  const ForgeCredentials app{.app_id = "1", .app_key = "no key"};
  EXPECT_EQ(error_of([] { ForgeAccount({.kind = ForgeKind::gitea}); }), "Gitea needs --api-url");
  EXPECT_EQ(error_of([&] { ForgeAccount({ForgeKind::gitea, "http://git.example", app}); }),
            "Gitea has no Apps: set ABIBOT_TOKEN");
  EXPECT_THAT(error_of([&] { ForgeAccount({.credentials = app}); }), testing::HasSubstr("RSA private key"));
  EXPECT_THAT(error_of([] { ForgeAccount({.api_url = "git.example"}); }),
              testing::StartsWith("the forge's API address: "));
}

TEST(Account, ConcealsSecretsAlsoOnceEscaped) {
  const ForgeAccount account({.credentials = {.token = "ghp_0123456789"}});
  keep_secret("pass*word_<1>");
  keep_secret("the");
  EXPECT_EQ(account.conceal("the ghp_0123456789, pass*word_<1>, " + markdown("pass*word_<1>")),
            "the (secret), (secret), (secret)");
}

TEST(Account, ASealNeedsTheToken) {
  // RFC 4231, test case 2.
  EXPECT_EQ(ForgeAccount({.credentials = {.token = "Jefe"}}).seal("what do ya want for nothing?"),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  EXPECT_EQ(ForgeAccount(ForgeOptions{}).seal("text"), "");
}

}  // namespace
}  // namespace abibot
