#include "bot/rules/layout/stated_build.hpp"

#include "analyzers/base/text/text.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

TEST(StatedBuild, ComesFromALabelOrANarrowRequirement) {
  struct Case {
    std::string version;
    std::vector<std::string> requirements;
    /// Which of the releases below it allows; empty if the build is not known.
    std::string allowed;
  };
  const std::vector<Case> cases = {
      {"1.0+cu12acme2.8", {}, "2.8.0 2.8.1"},
      {"1.0+Acme28cu126", {}, "2.8.0 2.8.1"},
      {"1.0+cu12acme2.8cxx11abiTRUE", {"acme==2.9.0"}, "2.8.0 2.8.1"},
      {"1.0+ac210cu130", {}, "2.1.0 2.10.0"},
      {"1.0+acme2.8.1", {}, "2.8.1"},
      {"1.0+notacme2.8", {}, ""},
      {"1.0+cu130", {}, ""},
      {"1.0", {"other==2.9.0", "ACME (==2.8.0)"}, "2.8.0"},
      {"1.0", {"acme~=2.8.0"}, "2.8.0 2.8.1"},
      {"1.0", {"acme>=2.8,<2.9"}, "2.8.0 2.8.1"},
      {"1.0", {"acme==2.8.*", "!!"}, "2.8.0 2.8.1"},
      {"1.0", {"acme>=2.8"}, ""},
      {"1.0", {"acme~=2.8"}, ""},
      {"1.0", {"acme==2.8.0; extra == 'test'"}, ""},
  };
  for (const Case& one : cases) {
    const StatedBuild stated =
        stated_build({.name = "ext", .version = one.version, .requires_dist = one.requirements}, "acme", {"ac"});
    std::vector<std::string> allowed;
    for (const char* release : {"2.1.0", "2.8.0", "2.8.1", "2.9.0", "2.10.0"}) {
      if (stated.known && stated.allows(*parse_python_version(release))) allowed.emplace_back(release);
    }
    EXPECT_EQ(join(allowed, " "), one.allowed) << one.version << " " << join(one.requirements, ", ");
  }
}

}  // namespace
}  // namespace abibot
