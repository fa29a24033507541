#include "bot/sources/addresses.hpp"
#include "bot/sources/host_gate.hpp"
#include "bot/sources/named_hosts.hpp"
#include "tests/support/testing.hpp"

// Nothing here opens a connection or asks a name server.

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Addresses, OnlyThoseOfTheInternetArePublic) {
  for (const std::string address :
       {"9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0", "128.0.0.0", "169.253.255.255", "172.15.255.255",
        "172.32.0.0", "192.169.0.0", "223.255.255.255", "3000::1", "::ffff:11.0.0.0", "64:ff9b::b00:0", "2002:b00::"}) {
    EXPECT_TRUE(is_public_address(address)) << address;
  }
  for (const std::string address :
       {"0.0.0.0", "10.0.0.0", "10.255.255.255", "100.64.0.0", "100.127.255.255", "127.0.0.1", "127.255.0.1",
        "169.254.0.1", "172.16.0.0", "172.31.255.255", "192.168.0.1", "198.19.0.1", "224.0.0.1", "255.255.255.255"}) {
    EXPECT_FALSE(is_public_address(address)) << address;
    EXPECT_FALSE(is_public_address("::ffff:" + address)) << address;
    EXPECT_FALSE(is_public_address("64:ff9b::" + address)) << address;
  }
  for (const std::string address :
       {"::", "::1", "::11.0.0.0", "fe80::1", "fe80::1%eth0", "fc00::1", "fd00::1", "ff02::1",
        "2002:7f00:1::", "2001::1", "2001:db8::1", "", "host.example", "0x7f.1"}) {
    EXPECT_FALSE(is_public_address(address)) << address;
  }
}

TEST(Addresses, SomeNamesAreNeverPublic) {
  for (const char* name : {"localhost", "nexus", "a.localhost", "wiki.corp.internal.", "gitea.tools.svc"}) {
    EXPECT_TRUE(is_private_name(name)) << name;
  }
  EXPECT_FALSE(is_private_name("internal.example.org"));
}

std::string refusal_of(const HttpPolicy& policy, const std::string& url, bool referred = false) {
  try {
    HostGate().addresses(policy, parse_url(url), referred);
    return "";
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::refused);
    return error.what();
  }
}

TEST(HostGate, APrivateAddressNeedsTheOperatorsWord) {
  const HttpPolicy open{.hosts = {"127.0.0.1:8443"}, .admits = [](const std::string& /*host*/) { return true; }};
  EXPECT_EQ(refusal_of(open, "https://127.0.0.1:8443/"), "");
  for (const std::string host :
       {"127.0.0.1", "127.1", "0x7f.1", "2130706433", "[::1]", "[::ffff:7f00:1]", "localhost"}) {
    EXPECT_THAT(refusal_of(open, "https://" + host + "/", true), HasSubstr("no public address")) << host;
  }
}

TEST(HostGate, APublicHostNeedsHttpsAndSomebodyToVouchForIt) {
  const HttpPolicy policy{.admits = [](const std::string& host) { return host == "[3000::1]"; }};
  EXPECT_THAT(HostGate().addresses(policy, parse_url("https://[3000::1]/"), false), ElementsAre("[3000::1]"));
  EXPECT_THAT(refusal_of(policy, "http://[3000::1]/"), HasSubstr("HTTPS"));
  EXPECT_EQ(refusal_of(policy, "https://[3000::2]/", true), "");
  EXPECT_EQ(refusal_of(policy, "https://[3000::2]/"),
            "[3000::2] is not an allowed host: the base branch does not name it, so it needs a maintainer's "
            "`/abibot recheck`; the operator can allow it with `allow_hosts: [\"[3000::2]\"]`");
  EXPECT_THAT(refusal_of({}, "https://[3000::2]/", true), HasSubstr("not an allowed host"));
}

TEST(NamedHosts, AreThoseOfUrlsAndImages) {
  EXPECT_THAT(
      hosts_named_in("RUN pip install -i https://u:${T}@A.example/whl/cu${V} --find-links=https://b.example:443\n"
                     "FROM c.example/team/app.d/x:1\n"
                     "FROM ${BASE:-d.example:5000/app}\n"
                     "ARG REGISTRY=\"e.example\"\r\n"
                     "See https://f.example. Run ./setup.py or ../a.b/install.sh, then lib.rs.\n"),
      ElementsAre("a.example", "b.example", "c.example", "d.example:5000", "e.example", "f.example"));
}

TEST(NamedHosts, OfACommitAreInAnyOfItsTextFiles) {
  TestRepository made;
  const auto base = made.commit({{"docker/Dockerfile", "FROM a.example/app\n"},
                                 {"setup.py", "URL = 'https://b.example/whl'\n"},
                                 {"image.png", std::string("\0https://c.example/", 19)}});
  made.commit({{"requirements.txt", "-i https://d.example/simple\n"}});
  const auto named = hosts_of_commit(GitRepository(made.path()), base);
  for (const char* host : {"a.example", "b.example"}) EXPECT_TRUE(named(host)) << host;
  for (const char* host : {"c.example", "d.example", "example", "a.example:8443"}) EXPECT_FALSE(named(host)) << host;
}

}  // namespace
}  // namespace abibot
