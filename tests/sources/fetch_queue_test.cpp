#include "analyzers/base/system/fetch_queue.hpp"

#include <atomic>
#include <latch>

#include "abibot/error.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

TEST(FetchQueue, RunsJobsThatWaitSideBySide) {
  std::latch all_started(kMostFetches);
  std::atomic<std::size_t> ended = 0;
  parallel_fetch(kMostFetches, [&](std::size_t /*index*/) {
    all_started.arrive_and_wait();
    ++ended;
  });
  EXPECT_EQ(ended, kMostFetches);
}

TEST(FetchQueue, RunsTheJobsThatJobsAdd) {
  FetchQueue queue;
  std::atomic<int> leaves = 0;
  std::function<void(int)> branch = [&](int depth) {
    if (depth == 0) ++leaves;
    for (int i = 0; depth > 0 && i < 2; ++i) queue.add([&branch, depth] { branch(depth - 1); });
  };
  branch(8);
  queue.run();
  EXPECT_EQ(leaves, 256);
}

TEST(FetchQueue, StartsNoJobAfterAFailure) {
  std::size_t started = 0;
  const auto work = [&](std::size_t index) {
    ++started;
    if (index == 2) throw Error("the third");
  };
  EXPECT_EQ(error_of([&] { parallel_fetch(10, work, 1); }), "the third");
  EXPECT_EQ(started, 3);
}

}  // namespace
}  // namespace abibot
