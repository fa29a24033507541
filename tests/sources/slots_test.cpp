#include "analyzers/base/system/slots.hpp"

#include <atomic>
#include <thread>

#include "tests/support/testing.hpp"

namespace abibot {
namespace {

TEST(Slots, ATurnThatGivesUpFreesNoSlot) {
  const Slots slots(1);
  const auto is_free = [&] { return static_cast<bool>(Slots::Turn(slots, std::chrono::milliseconds(1))); };
  {
    const Slots::Turn turn(slots);
    EXPECT_FALSE(is_free());
    EXPECT_FALSE(is_free());
  }
  EXPECT_TRUE(is_free());
  EXPECT_TRUE(is_free());
}

TEST(Slots, EveryWaiterGetsItsTurnAndNoMoreWorkAtOnce) {
  const Slots slots(3);
  std::atomic<int> working = 0;
  std::atomic<int> within_limit = 0;
  std::vector<std::jthread> threads(8);
  for (auto& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 500; ++i) {
        const Slots::Turn turn(slots);
        if (++working <= 3) ++within_limit;
        std::this_thread::yield();
        --working;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(within_limit, 8 * 500);
}

}  // namespace
}  // namespace abibot
