#include "analyzers/base/secrets/secrets.hpp"

#include <random>

#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

TEST(Secrets, AreFoundByTheirShape) {
  // The secret is between the brackets.
  for (const std::string marked : {
           "https://bot:«hunter2»@index.example/simple",
           "`https://bot:«ab/cd»@index.example/simple`: not found",
           "https://bot:«ab#cd»@127.0.0.1:8080/simple",
           "https://bot:«ab?cd»@nexus/simple",
           "https://bot:«123/cd»@index.example/simple",
           "https://bot:«a@b/c»@index.example/simple",
           "https://me@corp.example:«a/b»@index.example/simple",
           "git+https://bot:«a/b»@git.example/x.git@release.candidate",
           "postgresql://abibot:«word»@db/jobs",
           "`--index-url https://bot:«cut-short…»` is malformed",
           "--index-url https:/bot:«word»@index.example/simple",
           "--index-url bot:«word»@index.example/simple",
           "https://«Zx81kQ02mmPw7»@index.example/simple",
           "https://dl.index.example/«Zx81kQ02mmPw7»/acme/python/simple/",
           "https://index.example/«0123456789abcdef0123456789abcdef»/simple",
           "--extra-index-url https://host.example/«123e4567-e89b-12d3-a456-426614174000»/acme",
           "https://host.example/«aZ3kQ9xW2mP7vB4n»/acme",
           "https://host.example/t/«ac-12345678-ab»/channel",
           "https://host.example/a.whl?X-Amz-Signature=«abc»&amp;token=«def»&expires=1",
           "ARG HF_TOKEN=\"«abcd1234efgh»\"",
           "curl -H 'Authorization: Bearer «abcd1234efgh»' -O",
           "curl -u bot:«abcd/1234» -O",
           "with «ghp_aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa».",
       }) {
    std::string expected = marked;
    for (auto at = expected.find("«"); at != std::string::npos; at = expected.find("«")) {
      expected.replace(at, expected.find("»") + std::string_view("»").size() - at, "(secret)");
    }
    EXPECT_EQ(conceal(replace_all(replace_all(marked, "«", ""), "»", "")), expected);
    EXPECT_EQ(conceal(expected), expected);
  }
}

TEST(Secrets, OrdinaryTextStays) {
  for (const std::string text : {
           "git+https://git.example/acme/x.git@v1.2",
           "git+https://git.example:8443/acme/x@release.candidate",
           "git+http://gitea:3000/acme/x@v1.2#egg=x",
           "git+ssh://git@git.example:acme/x.git@v1.0",
           "git@git.example:acme/x.git",
           "http://[::1]:8080/@scope/name",
           "https://${USER}:${TOKEN}@index.example/simple https://bot:$TOKEN@index.example/simple",
           "https://bot:${{ secrets.TOKEN }}@index.example/simple",
           "https://${HOST:-index.example}:${PORT}/simple",
           "https://HOST:PORT/simple, `https://index.example`: not found",
           "docker://ubuntu:22.04 docker-image://alpine:3@sha256:abcd registry.example:5000/a:1@sha256:abcd",
           "https://wheels.example/0123456789abcdef0123456789abcdef01234567/cu129/acme-1.0+cu129-cp312-none-any.whl",
           "https://index.example/whl/cu128/torch2.7/nvidia-cuda-runtime-cu12/",
           "https://github.com/MyAwesomeProject2024/x/releases/download/v1/x-1-py3-none-any.whl",
           "https://git.example/MyAwesomeProject2024/x/blob/main/Dockerfile#L3",
           "c10::cuda::check(int)@GLIBCXX_3.4.30 and mail to me@corp.example",
           "ARG HF_TOKEN=\"\" MAX_TOKEN=100000000 API_TOKEN=$(cat /run/secrets/a1) --mount=type=secret,id=pip1234567",
           "docker run -u 1000:1000 --user app:app pip install --user torch",
           "hf_transfer_is_a_package_with_a_very_long_name",
       }) {
    EXPECT_EQ(conceal(text), text);
  }
}

TEST(Secrets, AKnownOneIsFoundInEverySpelling) {
  keep_secret("open/sesame_<&>");
  keep_secret("short");
  EXPECT_EQ(conceal("open/sesame_<&> open%2fsesame_%3C%26%3E open/sesame\\_\\<\\&\\> open/sesame_&lt;&amp;&gt; short"),
            "(secret) (secret) (secret) (secret) short");
  keep_secret("-----BEGIN KEY-----\nfirstLineOfIt\nsecondLineOfIt\n-----END KEY-----\n");
  EXPECT_EQ(conceal("-----BEGIN KEY----- secondLineOfIt"), "-----BEGIN KEY----- (secret)");
}

TEST(Secrets, JsonStaysJson) {
  keep_secret("quote\"and\\slash");
  EXPECT_EQ(conceal_output(R"({"a": "quote\"and\\slash", "HF_TOKEN": "abcd1234efgh",  "b": ["http://u:a\"b@h/"]})"),
            R"js({"a": "(secret)", "HF_TOKEN": "(secret)",  "b": ["http://u:(secret)@h/"]})js");
  const std::string patch = R"({"patch": " http://host:80\n@@ -1 +1 @@\n-a @ https://h.example/x.git@v1\n\u00e9"})";
  EXPECT_EQ(conceal_output(patch), patch);
}

TEST(Secrets, NoPasswordIsShownWhateverItHolds) {
  std::mt19937 random(1);
  const std::string_view letters = "ab12/#?@:%&=+!.-_~*";
  for (int round = 0; round < 2000; ++round) {
    std::string password = "MARK";
    for (auto count = random() % 8; count > 0; --count) {
      password.insert(random() % 2 == 0 ? 0 : password.size(), 1, letters[random() % letters.size()]);
    }
    const auto url = "https://bot:" + password + "@index.example/simple";
    EXPECT_FALSE(contains(conceal("see " + url + " for it"), "MARK")) << url;
    EXPECT_EQ(display_url(url), "https://index.example/simple") << url;
  }
}

}  // namespace
}  // namespace abibot
