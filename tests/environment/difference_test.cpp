#include "bot/compare/difference.hpp"

#include <vector>

#include <gmock/gmock.h>

#include "bot/compare/steps.hpp"
#include "tests/environment/world.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

struct Differences : testing::Test, World {
  Differences() {
    add_acme();
    wheels->add("framework", "5", {"acme<2"});
    wheels->add("framework", "5.1", {"acme<2"});
    wheels->add("framework", "6", {"acme>=2"});
  }

  NativeDifference between(const std::vector<Action>& base, const std::vector<Action>& head) const {
    return native_difference(readers, run(base).front(), run(head).front(), true);
  }

  std::vector<Unchecked> steps_between(const std::vector<Action>& base, const std::vector<Action>& head) const {
    return changed_steps(sources.config, run(base).front().target, run(head).front().target);
  }
};

TEST_F(Differences, APurePackageCountsOnlyIfItTakesANativeOneAlong) {
  const Install before = pip({"framework==5", "kernels==0.3"});
  EXPECT_TRUE(between({before}, {pip({"framework==5.1", "kernels==0.3"})}).empty());
  const NativeDifference moved = between({before}, {pip({"framework==6", "kernels==0.3"})});
  EXPECT_THAT(moved.distributions, ElementsAre("acme"));
  EXPECT_THAT(moved.scope.affected, ElementsAre("acme", "kernels"));
}

TEST_F(Differences, TheResultCountsAndNotItsSpelling) {
  EXPECT_TRUE(between({pip({"acme==2.0"})}, {uv({"acme>1"})}).empty());
  EXPECT_THAT(between({pip({"acme==2.0"}), pip({"acme==1.0"})}, {pip({"acme==1.0"}), pip({"acme==2.0"})}).distributions,
              ElementsAre("acme"));
}

TEST_F(Differences, AnotherPythonMovesEveryNativePackage) {
  const Environment native = run({pip({"acme==1.0"})}).front();
  const Environment empty = run({}).front();
  target.python = "3.13";
  EXPECT_THAT(native_difference(readers, native, run({pip({"acme==1.0"})}).front(), true).scope.affected,
              ElementsAre("acme"));
  EXPECT_TRUE(native_difference(readers, empty, run({}).front(), true).empty());
}

TEST_F(Differences, AStepThatIsNotReadIsListedWhenTheChangeTouchesIt) {
  EXPECT_THAT(steps_between({Opaque{"./a"}}, {pip({"acme"}), Opaque{"./a"}}), IsEmpty());
  EXPECT_THAT(steps_between({Opaque{"./a 1"}}, {Opaque{"./a 2"}}), SizeIs(1));
  EXPECT_THAT(steps_between({Opaque{"./a"}}, {}), SizeIs(1));
  EXPECT_THAT(steps_between({AddSystemPackages{{"git"}}}, {AddSystemPackages{{"git", "patchelf"}}}), IsEmpty());
  EXPECT_THAT(steps_between({AddSystemPackages{{"libfoo2=1.0"}}}, {AddSystemPackages{{"libfoo2=1.1"}}}), SizeIs(1));
  EXPECT_THAT(steps_between({CopyFiles{"tool:1", "/tool", "/bin"}}, {CopyFiles{"tool:2", "/tool", "/bin"}}), IsEmpty());
  EXPECT_THAT(steps_between({CopyFiles{"gcc:12", "/app", "/bin", true}}, {CopyFiles{"gcc:14", "/app", "/bin", true}}),
              SizeIs(1));
}
}  // namespace
}  // namespace abibot
