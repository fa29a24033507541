#include "analyzers/archive/read_ahead.hpp"

#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// The paths that are read ahead when those in `asked` are wanted.
std::vector<std::string> read_ahead_of(const std::vector<std::string>& asked) {
  const auto member = [](const char* path, std::uint64_t mb) { return ZipMember{.path = path, .size = mb << 20}; };
  const std::vector<ZipMember> all = {member("a/libhuge.so", 200), member("a/libbig.so", 60),
                                      member("a/libmid.so.1", 39), member("a/libsmall.so", 2),
                                      member("a/table.bin", 1),    member("b/libfar.so", 1)};
  std::vector<ZipMember> wanted;
  wanted.reserve(asked.size());
  for (const auto& path : asked) wanted.push_back(*std::ranges::find(all, path, &ZipMember::path));
  std::vector<std::string> paths;
  for (const auto& ahead : worth_reading_ahead(wanted, all)) paths.push_back(ahead.path);
  return paths;
}

TEST(ReadAhead, TakesTheSmallestLibrariesBesideALongStream) {
  EXPECT_THAT(read_ahead_of({"a/libhuge.so"}), ElementsAre("a/libsmall.so", "a/libmid.so.1"));
}

TEST(ReadAhead, WhatIsAskedForUsesUpTheRoom) {
  EXPECT_THAT(read_ahead_of({"a/libbig.so", "a/libhuge.so"}), ElementsAre("a/libsmall.so"));
  EXPECT_THAT(read_ahead_of({"a/libhuge.so", "a/libsmall.so"}), ElementsAre("a/libmid.so.1"));
}

TEST(ReadAhead, NeedsALongStream) {
  EXPECT_THAT(read_ahead_of({"a/libbig.so"}), IsEmpty());
  EXPECT_THAT(read_ahead_of({}), IsEmpty());
}

}  // namespace
}  // namespace abibot
