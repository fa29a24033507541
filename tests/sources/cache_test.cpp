#include "bot/sources/cache.hpp"

#include <atomic>

#include "analyzers/base/system/parallel.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

constexpr std::uint64_t kRoomy = std::uint64_t{1} << 30;

std::vector<std::filesystem::path> entries_in(const TemporaryFolder& folder) {
  return {std::filesystem::directory_iterator(folder.path() / "entries"), {}};
}

TEST(Cache, OneScopeDoesNotSeeAnother) {
  const TemporaryFolder folder;
  Cache(folder.path(), "owner/private", kRoomy).put("key", "facts");
  EXPECT_EQ(Cache(folder.path(), "owner/private", kRoomy).get("key"), "facts");
  EXPECT_EQ(Cache(folder.path(), "other/public", kRoomy).get("key"), std::nullopt);
}

TEST(Cache, ADamagedEntryIsComputedAgain) {
  const TemporaryFolder folder;
  const Cache cache(folder.path(), "", kRoomy);
  cache.put("key", "facts");
  const auto entry = entries_in(folder).at(0);
  const auto whole = read_file(entry);
  for (const auto& damaged :
       {std::string(), whole.substr(0, whole.size() - 1), "x" + whole.substr(1), std::string(whole.size(), '\0')}) {
    write_file(entry, damaged);
    EXPECT_EQ(cache.remember_bytes("key", [] { return "again"; }), "again");
  }
}

TEST(Cache, AFailureIsNotStored) {
  const TemporaryFolder folder;
  const Cache cache(folder.path(), "", kRoomy);
  EXPECT_EQ(error_of([&] { cache.remember_bytes("key", []() -> std::string { throw Error("broken"); }); }), "broken");
  EXPECT_EQ(cache.get("key"), std::nullopt);
}

TEST(Cache, AFolderThatCannotBeWrittenCostsOnlyTime) {
  const TemporaryFolder folder;
  write_file(folder.path() / "file", "");
  EXPECT_EQ(Cache(folder.path() / "file/cache", "", kRoomy).remember_bytes("key", [] { return "facts"; }), "facts");
}

TEST(Cache, UsersOfOneFolderComputeEachKeyOnce) {
  const TemporaryFolder folder;
  std::atomic<int> computed = 0;
  const auto ask = [&](std::size_t i) {
    const auto key = std::to_string(i / 8);
    const auto compute = [&] {
      ++computed;
      return key + std::string(100'000, 'x');
    };
    EXPECT_EQ(Cache(folder.path(), "", kRoomy).remember_bytes(key, compute), key + std::string(100'000, 'x'));
  };
  parallel_for(80, ask, 8);
  EXPECT_EQ(computed, 10);
}

TEST(Cache, StaysWithinItsLimitAndDropsTheLeastRecentlyUsed) {
  const TemporaryFolder folder;
  const Cache cache(folder.path(), "", 1 << 20);
  cache.put("used", "facts");
  cache.put("unused", "facts");
  for (int i = 0; i < 40; ++i) {
    for (const auto& entry : entries_in(folder)) {
      std::filesystem::last_write_time(entry, std::filesystem::last_write_time(entry) - std::chrono::seconds(1));
    }
    ASSERT_EQ(cache.get("used"), "facts");
    cache.put(std::to_string(i), std::string(100'000, 'x'));
    std::uint64_t total = 0;
    for (const auto& entry : entries_in(folder)) total += std::filesystem::file_size(entry);
    ASSERT_LE(total, 1 << 20);
  }
  EXPECT_EQ(cache.get("unused"), std::nullopt);
  EXPECT_NE(cache.get("39"), std::nullopt);
}

}  // namespace
}  // namespace abibot
