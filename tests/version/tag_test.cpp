#include "bot/version/tag.hpp"

#include "analyzers/base/text/text.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

TEST(Tags, NewerOnesKeepTheVariant) {
  for (const auto& [current, tags, expected] : std::vector<std::tuple<std::string, std::string, std::string>>{
           {"0.10.1", "0.9.0 v1.0.0 0.10.1 v1.1.0-rc2 0.11.0 main", "0.11.0 v1.0.0"},
           {"v0.5.9-cu130-runtime", "v0.5.10.post1-cu130-runtime v0.5.11-runtime v0.5.11 latest",
            "v0.5.10.post1-cu130-runtime"},
           {"1.3.0rc9", "1.3.0rc10 1.3.0rc8 1.3.0", "1.3.0rc10 1.3.0"},
           {"25.11-cuda13.0-devel", "26.02-cuda13.1-devel 25.12-cuda13.0-devel", "25.12-cuda13.0-devel"},
           {"22.04", "24.04 20250619 noble-20250619", "24.04"},
           {"3.12-slim", "3.13.0-slim 3.13-slim 3.13", "3.13-slim"},
           {"v1.20.x", "v1.21.0", ""},
           {"latest", "1.0", ""},
           {"ee0da84ab9e04ac7610e28580af62c365e898389-xpu", "9.0-xpu", ""}}) {
    const auto words = split_words(tags);
    std::vector<std::string> newer;
    for (const VersionTag& tag : newer_tags(current, {words.begin(), words.end()})) newer.push_back(tag.text);
    EXPECT_EQ(join(newer, " "), expected) << current;
  }
}

TEST(Tags, ADateIsNoCommitId) {
  EXPECT_TRUE(is_commit_id("3fbd4d3"));
  EXPECT_FALSE(is_commit_id("20250619"));
  EXPECT_FALSE(is_commit_id("beef"));
}

}  // namespace
}  // namespace abibot
