#include "bot/sources/python/page.hpp"

#include "analyzers/archive/metadata.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/python/listing.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

const std::string kPageUrl = "https://index.example/simple/acme/";

std::vector<std::string> spellings(const std::string& text) {
  return {text, "\xef\xbb\xbf" + text, replace_all(text, "\n", "\r\n"), replace_all(text, "\n", " \t\n")};
}

TEST(IndexPage, EveryFormReadsAlike) {
  const ReleaseFile expected{.filename = "acme-1.0+cu130-py3-none-any.whl",
                             .address = "https://index.example/files/acme-1.0%2Bcu130-py3-none-any.whl",
                             .hashes = {"sha256:ab12"},
                             .requires_python = ">=3.9",
                             .yanked = "",
                             .metadata = "cd34"};
  const std::string file = "acme-1.0%2Bcu130-py3-none-any.whl";
  const std::vector<std::string> pages = {
      "<a href=\"../../files/" + file +
          "#sha256=ab12\"\n data-requires-python=\"&gt;=3.9\" data-yanked=\"\" "
          "data-core-metadata=\"sha256=cd34\">x</a>\n",
      "<!-- ünï <a href='old-1.whl'> -->\n<BASE HREF='/files/'><A DATA-YANKED HREF = ' " + file +
          "#sha256=AB12 '\n Data-Requires-Python='>=3.9' data-dist-info-metadata=sha256=cd34>\n",
      R"({"files": [{"filename": "acme-1.0+cu130-py3-none-any.whl", "url": "/files/)" + file + R"(",
          "hashes": {"sha256": "ab12"}, "requires-python": ">=3.9", "yanked": true, "core-metadata": {"sha256": "cd34"}},
          7, {"url": 7}]})"};
  for (const auto& page : pages) {
    for (const auto& text : spellings(page)) EXPECT_TRUE(parse_page(text, kPageUrl) == std::vector{expected}) << text;
  }
}

TEST(IndexPage, LinksLeadOnlyToWebServers) {
  EXPECT_TRUE(parse_page("<a href='file:///wheels/acme-1-py3-none-any.whl'></a>", kPageUrl).empty());
}

TEST(IndexPage, SaysWhatIsWrong) {
  EXPECT_EQ(error_of([] { parse_page("{\"files\": [", kPageUrl); }), "the page is malformed JSON");
  EXPECT_EQ(error_of([] { parse_page("{\"message\": \"no\"}", kPageUrl); }), "the page is JSON that lists no files");
  EXPECT_EQ(error_of([] { parse_page({"\x1f\x8b\0\0", 4}, kPageUrl); }), "the page is neither HTML nor JSON");
}

TEST(IndexPage, GitHubPagesAreReadThroughTheApi) {
  const std::string api = "https://api.github.com/repos/acme/whl/releases";
  EXPECT_EQ(releases_api_url("https://github.com/acme/whl/releases/"), api + "?per_page=100");
  EXPECT_EQ(releases_api_url("https://github.com/acme/whl/releases/tag/nightly"), api + "/tags/nightly");
  EXPECT_EQ(releases_api_url("https://github.com/acme/whl/releases/expanded_assets/v1"), api + "/tags/v1");
  EXPECT_EQ(releases_api_url("https://index.example/acme/whl/releases"), "");
}

TEST(CoreMetadata, EveryFormReadsAlike) {
  const CoreMetadata expected{"acme", "1.0", "", {"a>=1", "b; extra == 'x'"}};
  const std::string text =
      "NAME:acme\nAuthor: Zoë\nversion :  1.0\nRequires-Dist: a>=1\nrequires-dist: b;\n  extra == 'x'\n";
  for (const auto& form : spellings(text)) EXPECT_TRUE(parse_core_metadata(form) == expected) << form;
  EXPECT_TRUE(parse_core_metadata(text + "\nRequires-Dist: in-the-description\n") == expected);
  EXPECT_EQ(error_of([] { parse_core_metadata("Name: acme\n"); }), "its METADATA has no name or no version");
}

TEST(WheelTags, AnImagesGlibcAndMachineLimitTheChoice) {
  const auto takes = [](const std::string& platform, const Interpreter& interpreter) {
    return tag_rank(*parse_wheel_file_name("acme-1-cp39-abi3-" + platform + ".whl"), interpreter).has_value();
  };
  EXPECT_TRUE(takes("manylinux_2_28_x86_64", {.glibc = "2.28"}));
  EXPECT_FALSE(takes("manylinux_2_34_x86_64", {.glibc = "2.28"}));
  EXPECT_TRUE(takes("manylinux_2_39_x86_64", {}));
  EXPECT_TRUE(takes("manylinux2014_aarch64", {.platform = "aarch64"}));
  EXPECT_FALSE(takes("manylinux2014_x86_64", {.platform = "aarch64"}));
  EXPECT_FALSE(takes("manylinux2014_x86_64", {.python = "3.8"}));
}

}  // namespace
}  // namespace abibot
