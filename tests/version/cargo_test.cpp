#include "analyzers/base/text/text.hpp"
#include "bot/version/cargo_version.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

constexpr std::string_view kCargoVersions =
    "0.0.0 0.0.3 0.0.4 0.1.0 0.2.3 0.2.9 0.3.0 1.0.0-rc.1 1.0.0 1.2.0 1.2.3-alpha 1.2.3-beta.2 1.2.3-beta.11 1.2.3 "
    "1.2.3+b7 1.2.4-rc.1 1.2.4 1.3.0 2.0.0-rc.1 2.0.0";

/// An x for each of those versions that Cargo 1.95 resolves the requirement to, when a registry offers only that one.
const std::vector<std::pair<std::string, std::string>>& cargo_answers() {
  static const std::vector<std::pair<std::string, std::string>> kAnswers = {
      {"xxxxxxx.xx...xx.xx.x", "*"},
      {".............xx.xx..", "1.2.3"},
      {".........x...xx.xx..", "1.2"},
      {"........xx...xx.xx..", "1"},
      {"....xx..............", "0.2.3"},
      {"....xx..............", "0.2"},
      {".x..................", "0.0.3"},
      {"xxx.................", "0.0"},
      {"xxxxxxx.............", "0"},
      {".............xx.xx..", "^1.2.3"},
      {".............xx.x...", "~1.2.3"},
      {".........x...xx.x...", "~1.2"},
      {"........xx...xx.xx..", "~1"},
      {"........xx...xx.xx..", "1.*"},
      {".........x...xx.x...", "1.2.*"},
      {"........xx...xx.xx..", "1.x"},
      {".............xx.....", "=1.2.3"},
      {".........x...xx.x...", "= 1.2"},
      {"........xx...xx.xx..", "=1"},
      {"................xx.x", ">1.2.3"},
      {".................x.x", ">1.2"},
      {"...................x", ">1"},
      {".........x...xx.xx.x", ">=1.2"},
      {"xxxxxxx.xx..........", "<1.2.3"},
      {"xxxxxxx.x...........", "<1.2"},
      {"xxxxxxx.xx...xx.x...", "<=1.2"},
      {"xxxxxxx.xx...xx.xx..", "<=1"},
      {".........x...xx.x...", ">=1.2, <1.3"},
      {"...........xxxx.xx..", "1.2.3-beta.2"},
      {"..........x.........", "=1.2.3-alpha"},
      {"...........xxxx.x...", "~1.2.3-beta.2"},
      {"............xxx.xxx.", ">=1.2.3-beta.3, <2.0.0-rc.2"},
      {"...........xx.......", ">1.2.3-alpha, <1.2.3"},
      {".............xx.....", "=1.2.3+other"},
      {".........x...xx.xx.x", ">=1.2.*"},
  };
  return kAnswers;
}

TEST(CargoVersions, RequirementsAllowWhatCargoResolves) {
  for (const auto& [expected, requirement] : cargo_answers()) {
    std::string row;
    for (const auto version : split_words(kCargoVersions)) {
      row += parse_cargo_requirement(requirement).allows(parse_cargo_version(version).value()) ? 'x' : '.';
    }
    EXPECT_EQ(row, expected) << requirement;
  }
}

TEST(CargoVersions, RequirementsThatShareAVersionOverlap) {
  for (const auto& [left, a] : cargo_answers()) {
    for (const auto& [right, b] : cargo_answers()) {
      bool shared = false;
      for (std::size_t i = 0; i < left.size(); ++i) shared = shared || (left[i] == 'x' && right[i] == 'x');
      EXPECT_TRUE(!shared || overlap(parse_cargo_requirement(a), parse_cargo_requirement(b))) << a << " and " << b;
    }
  }
  for (const auto& [a, b] :
       {std::pair("0.10", "=1.0.0"), {"=0.10.0", "0.10.1"}, {"<1.2", "~1.2"}, {"1", "=1.2.3-alpha"}}) {
    EXPECT_FALSE(overlap(parse_cargo_requirement(a), parse_cargo_requirement(b))) << a << " and " << b;
  }
}

TEST(CargoVersions, FollowTheOrderOfSemanticVersioning) {
  const auto ascending = split_words(
      "0.9.0 0.10.0 1.0.0-2 1.0.0-10 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta.2 1.0.0-beta.11 1.0.0-rc.1 "
      "1.0.0");
  for (std::size_t i = 1; i < ascending.size(); ++i) {
    EXPECT_TRUE(parse_cargo_version(ascending[i - 1]).value() < parse_cargo_version(ascending[i]).value())
        << ascending[i];
  }
}

TEST(CargoVersions, MalformedRequirementsAreRefused) {
  for (const std::string text : {"==1.0", "v1.0.0", "1.02", "1.2.3.4", "1.*.3", ">=1 <2", "1.2-rc.1", "1,"}) {
    EXPECT_EQ(error_of([&] { parse_cargo_requirement(text); }), code(text) + " is no Cargo version requirement");
  }
}

}  // namespace
}  // namespace abibot
