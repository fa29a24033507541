#include "analyzers/image/layer.hpp"

#include <fmt/format.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/image/compression.hpp"
#include "tests/image/made_image.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Kind = LayerFile::Kind;

std::map<std::string, LayerFile> layer_files(const std::string& bytes, const LayerLimits& limits = {},
                                             std::size_t piece = 4096) {
  std::map<std::string, LayerFile> files;
  for_each_file(read_layer(
                    reader_of(bytes, piece), [](std::string_view) {}, limits),
                [&](const std::string& path, LayerFile& file) { files[path] = file; });
  return files;
}

std::vector<std::string> stacked_paths(const std::vector<Members>& layers) {
  std::vector<std::string> paths;
  const auto contents = contents_of(layers);
  for (const auto& entry : contents->tree.files()) paths.push_back(entry.first);
  return paths;
}

Members sample_members() {
  return {
      {"./usr/", ""}, {"./usr/liba.so.1", built_library("liba.so.1")}, {"/usr/liba.so", "-> liba.so.1"}, {"note", "x"}};
}

TEST(Layer, ReadsEveryCompressionInPiecesOfAnySize) {
  for (const char* filter : {"", "gzip", "zstd"}) {
    for (const std::size_t piece : {1, 513, 1 << 20}) {
      SCOPED_TRACE(fmt::format("{} {}", filter, piece));
      const auto files = layer_files(tar_of(sample_members(), filter), {}, piece);
      EXPECT_EQ(files.at("usr").kind, Kind::folder);
      EXPECT_EQ(files.at("usr/liba.so.1").kind, Kind::elf);
      EXPECT_EQ(files.at("usr/liba.so").text, "liba.so.1");
      EXPECT_EQ(files.at("note").kind, Kind::plain);
    }
  }
}

// eStargz and zstd:chunked layers are made of many members or frames.
TEST(Layer, ReadsConcatenatedStreams) {
  const TemporaryFolder folder;
  write_tree(folder.path(), {{"tar", tar_of(sample_members())}});
  for (const char* program : {"gzip", "zstd"}) {
    must_run(fmt::format("cd {} && split -b 3000 --filter={} tar > many", folder.path().string(), program));
    EXPECT_EQ(layer_files(read_file(folder.path() / "many")).size(), 4) << program;
  }
}

TEST(Layer, TakesAnEmptyOrUnpaddedArchive) {
  EXPECT_EQ(layer_files("").size(), 0);
  EXPECT_EQ(layer_files(tar_of({}, "gzip")).size(), 0);
  EXPECT_EQ(layer_files(tar_of({{"etc/ld.so.conf", "/opt"}}).substr(0, 512 + 4)).at("etc/ld.so.conf").text, "/opt");
}

TEST(Layer, NamesWhatIsWrongWithABrokenOne) {
  const auto flipped = [](std::string bytes, std::size_t at) {
    bytes[at] = static_cast<char>(~bytes[at]);
    return bytes;
  };
  const auto plain = tar_of(sample_members());
  const auto gzip = tar_of(sample_members(), "gzip");
  const auto zstd = tar_of(sample_members(), "zstd");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {gzip.substr(0, gzip.size() / 2), "its compressed stream is cut short"},
      {zstd.substr(0, zstd.size() / 2), "its compressed stream is cut short"},
      {flipped(gzip, gzip.size() - 6), "its gzip stream is corrupt"},
      {gzip + "trailing bytes", "its gzip stream is corrupt"},
      {zstd + "trailing bytes", "its zstd stream is corrupt"},
      {plain.substr(0, 3000), "it is not a valid tar archive"},
      {flipped(plain, 512 + 3), "it is not a valid tar archive"},
      {"<html>Not a layer</html>", "it is not a valid tar archive"},
      {tar_of({{"a/../../b", ""}}), "its member `a/../../b` lies outside the image's root"},
      {tar_of({{"a", "=> ../b"}}), "its member `../b` lies outside the image's root"},
      {tar_of({{std::string(5000, 'a'), ""}}), "a path in it is longer than the limit of 4096"}};
  for (const auto& item : cases) EXPECT_THAT(error_of([&] { layer_files(item.first); }), HasSubstr(item.second));
}

TEST(Layer, KeepsToItsLimits) {
  const auto bytes = tar_of(sample_members(), "gzip");
  EXPECT_EQ(error_of([&] { layer_files(bytes, {.unpacked_bytes = 999}); }),
            "it unpacks to more than the limit of 999 bytes");
  EXPECT_EQ(error_of([&] { layer_files(bytes, {.members = 3}); }), "it has more than the limit of 3 members");
  EXPECT_EQ(layer_files(bytes, {.elf_bytes = 99}).at("usr/liba.so.1").text, "it is larger than the limit of 99 bytes");
  EXPECT_EQ(layer_files(tar_of({{"etc/ld.so.conf", std::string((16 << 20) + 1, ' ')}})).at("etc/ld.so.conf").text,
            "it is larger than the limit of 16777216 bytes");
  EXPECT_EQ(error_of([&] { ImageTree(100).add(read_layer(reader_of(bytes), [](std::string_view) {})); }),
            "the list of its libraries, links and distributions is past the limit of 100 bytes");
}

TEST(Layer, ABrokenFileCostsOnlyItself) {
  const auto files =
      layer_files(tar_of(Members{{"cut.so", built_library("liba.so.1").substr(0, 200)}} + sample_members()));
  EXPECT_EQ(files.at("cut.so").kind, Kind::broken);
  EXPECT_NE(files.at("cut.so").text, "");
  EXPECT_EQ(files.at("usr/liba.so.1").kind, Kind::elf);
}

TEST(Layer, ReadsALargeOrSparseLibraryLikeASmallOne) {
  const TemporaryFolder folder;
  write_tree(folder.path(), {{"large.so", built_library("liba.so.1")}, {"sparse.so", built_library("liba.so.1")}});
  must_run(
      fmt::format("cd {} && truncate -s 17M large.so && truncate -s 1M sparse.so && tar -cf tar large.so && "
                  "tar -rSf tar sparse.so large.so",
                  folder.path().string()));
  std::string bundle;
  const auto layer = read_layer(reader_of(read_file(folder.path() / "tar"), 1 << 20),
                                [&](std::string_view bytes) { bundle = expand_facts(bytes); });
  std::vector<std::uint64_t> sizes;
  for_each_file(layer, [&](const std::string& /*path*/, LayerFile& file) {
    const auto facts = decode<ElfFacts>(bundle.substr(file.extent.offset, file.extent.size));
    EXPECT_TRUE(facts.provides("one"));
    sizes.push_back(facts.size);
  });
  EXPECT_THAT(sizes, ElementsAre(17 << 20, 1 << 20, 17 << 20));
}

TEST(ImageTree, WhiteoutsHideOnlyWhatLiesBelow) {
  const Members lower = {{"a/x", "-> t"}, {"a/b/y", "-> t"}, {"a.b", "-> t"}, {"ab/z", "-> t"}};
  EXPECT_THAT(stacked_paths({lower, {{"a/.wh.x", ""}}}), ElementsAre("a.b", "a/b/y", "ab/z"));
  EXPECT_THAT(stacked_paths({lower, {{".wh.a", ""}}}), ElementsAre("a.b", "ab/z"));
  EXPECT_THAT(stacked_paths({lower, {{"a/new", "-> t"}, {"a/.wh..wh..opq", ""}}}), ElementsAre("a.b", "a/new", "ab/z"));
  EXPECT_THAT(stacked_paths({lower, {{"n", "-> t"}, {".wh.n", ""}, {".wh..wh..opq", ""}}}), ElementsAre("n"));
}

TEST(ImageTree, AMemberReplacesWhatWasAtItsPath) {
  const Members lower = {{"a/x", "-> t"}, {"l", "-> a"}};
  EXPECT_THAT(stacked_paths({lower, {{"a", "a plain file"}}}), ElementsAre("l"));
  EXPECT_THAT(stacked_paths({lower, {{"a/", ""}, {"a/y", "-> t"}}}), ElementsAre("a/x", "a/y", "l"));
  EXPECT_THAT(stacked_paths({lower, {{"l/", ""}, {"l/y", "-> t"}}}), ElementsAre("a/x", "l/y"));
  EXPECT_THAT(stacked_paths({lower, {{"l/y", "-> t"}}}), ElementsAre("a/x", "a/y", "l"));
}

TEST(ImageTree, LinksStayInsideIt) {
  const auto contents = contents_of({{{"lib", "-> usr/lib"},
                                      {"usr/lib/up", "-> ../../../../etc"},
                                      {"usr/lib/root", "-> /opt"},
                                      {"loop", "-> loop"}}});
  EXPECT_EQ(contents->tree.resolve("/lib/up/passwd"), "etc/passwd");
  EXPECT_EQ(contents->tree.resolve("lib/root/x"), "opt/x");
  EXPECT_EQ(contents->tree.resolve("lib/../bin"), "usr/bin");
  EXPECT_EQ(contents->tree.resolve("loop/x"), std::nullopt);
}

TEST(ImageTree, AHardLinkOutlivesItsTarget) {
  const auto contents =
      contents_of({sample_members() + Members{{"opt/libb.so", "=> ./usr/liba.so.1"}}, {{".wh.usr", ""}}});
  EXPECT_EQ(contents->tree.find("usr/liba.so.1"), nullptr);
  EXPECT_EQ(contents->tree.find("opt/libb.so")->kind, Kind::elf);
}

}  // namespace
}  // namespace abibot
