#include "bot/solve/search.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "bot/compare/settle.hpp"
#include "bot/rules/check.hpp"
#include "tests/environment/world.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

struct Searching : testing::Test, World {
  Searching() { add_acme(); }

  /// The moves that mend the change of one install's requirements.
  std::vector<std::string> plan(const std::vector<std::string>& base, const std::vector<std::string>& head) {
    const Environments before = run({pip(base)});
    const auto whole = [&](const Environment& environment) {
      return check(readers, environment, whole_scope(readers.config, environment));
    };
    const Judge judge = [&](const Moves& moves) {
      ++trials;
      auto lines = head;
      for (const Move& move : moves) {
        std::erase_if(lines, [&](const std::string& line) { return parse_requirement(line).name == move.name; });
        lines.push_back(move.name + "==" + move.value);
      }
      const Environments after = run({pip(lines)});
      return Judgement{settle(whole(before.front()), whole(after.front()), false), {{"app", after}}, {{"app", before}}};
    };
    solution = search(readers, *judge({}), judge);
    std::vector<std::string> moves;
    moves.reserve(solution.moves.size());
    for (const Move& move : solution.moves) moves.push_back(move.name + "==" + move.value);
    return moves;
  }

  Solution solution;
  std::size_t trials = 0;
};

TEST_F(Searching, KeepsTheChangeAndMovesTheRestForward) {
  EXPECT_THAT(plan({"acme==1.0", "kernels==0.3"}, {"acme==2.0", "kernels==0.3"}), ElementsAre("kernels==0.4"));
}

TEST_F(Searching, MovesMoreBrokenPackagesThanARunHasTrials) {
  std::vector<std::string> base = {"acme==1.0"};
  std::vector<std::string> rebuilt;
  for (std::size_t i = 0; i <= kTrialsForEachPreference; ++i) {
    const std::string name = "ext" + std::to_string(i);
    add_extension(name, "1", "int");
    add_extension(name, "2", "unsigned");
    base.push_back(name + "==1");
    rebuilt.push_back(name + "==2");
  }
  auto head = base;
  head.front() = "acme==2.0";
  EXPECT_THAT(plan(base, head), testing::UnorderedElementsAreArray(rebuilt));
  EXPECT_FALSE(solution.out_of_budget);
}

TEST_F(Searching, TakesTheNearestReleaseWhereOneUserCannotFollow) {
  add_extension("attention", "1", "int");
  EXPECT_THAT(plan({"acme==1.0", "kernels==0.3", "attention==1"}, {"acme==2.0", "kernels==0.3", "attention==1"}),
              ElementsAre("acme==1.1"));
}

TEST_F(Searching, MovesACompanionAlong) {
  add_extension("attention", "1", "int");
  add_extension("vision", "1.1", "int", {"acme==1.1"});
  add_extension("vision", "2.0", "unsigned", {"acme==2.0"});
  EXPECT_THAT(plan({"acme==1.0", "attention==1"}, {"acme==2.0", "vision==2.0", "attention==1"}),
              UnorderedElementsAre("acme==1.1", "vision==1.1"));
}

TEST_F(Searching, MovesThePackageThatDragsTheProvider) {
  add_extension("attention", "1", "int");
  wheels->add("helper", "1", {"acme<2"});
  wheels->add("helper", "2", {"acme>=2"});
  EXPECT_THAT(plan({"helper==1", "attention==1"}, {"helper==2", "attention==1"}), ElementsAre("helper==1"));
}

TEST_F(Searching, MovesTwoAtOnceWhereNeitherHelpsAlone) {
  add_extension("odd", "1", "int");
  add_extension("odd", "2", "long");
  EXPECT_THAT(plan({}, {"acme==2.0", "odd==2"}), UnorderedElementsAre("acme==1.1", "odd==1"));
}

TEST_F(Searching, MendsWhatCanBeMendedAndSaysWhereItLooked) {
  add_extension("stuck", "1", "long");
  EXPECT_THAT(plan({"acme==1.0"}, {"acme==2.0", "kernels==0.3", "stuck==1"}), ElementsAre("kernels==0.4"));
  const auto left = std::ranges::find_if(solution.after.findings, is_new_error);
  ASSERT_NE(left, solution.after.findings.end());
  EXPECT_THAT(solution.searched.at(finding_id(*left)),
              testing::Contains("For stuck: looked in main and found no other release."));
}

TEST_F(Searching, CheapEvidenceSparesTheTrials) {
  add_extension("stuck", "1", "long");
  EXPECT_THAT(plan({"acme==1.0"}, {"acme==1.0", "stuck==1"}), IsEmpty());
  EXPECT_EQ(trials, 1);
}
}  // namespace
}  // namespace abibot
