#include <unistd.h>
#include <zlib.h>

#include "analyzers/archive/wheel_archive.hpp"
#include "analyzers/archive/wheel_task.hpp"
#include "analyzers/archive/zip_reader.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// A member, and the lies that the directory tells of it.
struct Entry {
  std::string path;
  std::string content = "content";
  std::optional<std::uint64_t> size;
  std::optional<std::uint64_t> offset;
  std::uint32_t crc_error = 0;
  int method = 8;
  int flags = 0;
};

std::string little(std::uint64_t value, int width) {
  std::string bytes;
  for (int i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

std::string deflated(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return packed.substr(2, size - 6);  // Without zlib's header and checksum.
}

/// Each size is in a zip64 field.
std::string zip_of(const std::vector<Entry>& entries) {
  std::string body;
  std::string directory;
  for (const auto& entry : entries) {
    const auto packed = entry.method == 8 ? deflated(entry.content) : entry.content;
    const auto crc = crc32_z(0, reinterpret_cast<const Bytef*>(entry.content.data()), entry.content.size());
    const auto common = little(45, 2) + little(entry.flags, 2) + little(entry.method, 2) + little(0, 4) +
                        little(crc ^ entry.crc_error, 4) + little(packed.size(), 4) + little(0xffffffff, 4) +
                        little(entry.path.size(), 2);
    directory += "PK\1\2" + little(45, 2) + common + little(12, 2) + little(0, 2) + little(0, 8) +
                 little(entry.offset.value_or(body.size()), 4) + entry.path + little(1, 2) + little(8, 2) +
                 little(entry.size.value_or(entry.content.size()), 8);
    body += "PK\3\4" + common + little(0, 2) + entry.path + packed;
  }
  return body + directory + "PK\5\6" + little(0, 8) + little(directory.size(), 4) + little(body.size(), 4) +
         little(0, 2);
}

class Archive {
 public:
  explicit Archive(const std::string& bytes) : size_(bytes.size()) { write_all(file_.get(), bytes); }

  std::vector<ZipMember> members() const { return read_zip_directory(range_reader(file_.get()), size_); }

  FileTree read_all() const {
    const auto all = members();
    ZipReader reader(range_reader(file_.get()), all);
    FileTree files;
    for (std::size_t i = 0; i < all.size(); ++i) files[all[i].path] = reader.read(i);
    return files;
  }

  std::string answer(WheelRequest::Work work) const {
    return answer_wheel_request({work, size_, members()}, range_reader(file_.get()));
  }

 private:
  Descriptor file_ = open_spool();
  std::uint64_t size_;
};

TEST(Zip, ReadsWhatRealToolsWrite) {
  const TemporaryFolder folder;
  FileTree files = {{"a/empty", ""}, {"a/b/text é", "text"}, {"large", ""}};
  for (int i = 0; i < 300000; ++i) files["large"] += std::to_string(i * 7919U);
  write_tree(folder.path() / "tree", files);
  const std::string script = R"py(
import os, sys, zipfile
form = sys.argv[1]
if form == "zip64": zipfile.ZIP64_LIMIT = 2
with zipfile.ZipFile(sys.stdout.buffer, "w", zipfile.ZIP_STORED if form == "stored" else zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
    archive.comment = b"PK\5\6 is no end record" * 20 * (form == "comment")
    for top, folders, names in os.walk("."):
        for name in folders + names: archive.write(os.path.join(top, name))
)py";
  write_file(folder.path() / "pack.py", script);
  // Through a pipe the sizes follow the data.
  for (const std::string form : {"stored >", "zip64 >", "comment >", "streamed | cat >"}) {
    must_run("cd " + (folder.path() / "tree").string() + " && /usr/bin/python3 ../pack.py " + form + " ../out.zip");
    EXPECT_TRUE(Archive(read_file(folder.path() / "out.zip")).read_all() == files) << form;
  }
}

TEST(Zip, RefusesEscapesBombsAndDamage) {
  constexpr std::uint64_t kGigabyte = std::uint64_t{1} << 30;
  const Entry huge{.path = "huge", .size = 7 * kGigabyte};
  const std::vector<std::pair<std::vector<Entry>, std::string>> cases = {
      {{{"../out"}}, "its member `../out` lies outside the archive's root"},
      {{{"a/../../out"}}, "its member `a/../../out` lies outside the archive's root"},
      {{{"/root-level"}}, "its member `/root-level` lies outside the archive's root"},
      {{{"a"}, {.path = "a", .offset = 0}}, "the zip archive is corrupt: `a` overlaps what follows it"},
      {{{.path = "a", .offset = 5000}}, "the zip archive is corrupt: `a` overlaps what follows it"},
      {{{.path = "a", .size = 9 * kGigabyte}}, "`a` unpacks to more than the limit of 8 GB"},
      {{huge, huge, huge, huge, huge}, "it unpacks to more than the limit of 32 GB"},
      {{{"a", std::string(4 << 20, 'x'), 10}}, "it is corrupt: it unpacks to more than its declared size"},
      {{{.path = "a", .size = 8}}, "it is corrupt: it unpacks to less than its declared size"},
      {{{.path = "a", .crc_error = 1}}, "it is corrupt: its CRC does not match"},
      {{{.path = "a", .crc_error = 1, .method = 0}}, "it is corrupt: its CRC does not match"},
      {{{.path = "a", .method = 14}}, "it is packed with zip method 14; abibot reads stored and deflated members"},
      {{{.path = "a", .flags = 1}}, "it is encrypted"},
  };
  for (const auto& [entries, message] : cases) {
    const Archive archive(zip_of(entries));
    EXPECT_EQ(error_of([&] { archive.read_all(); }), message);
  }
}

TEST(Zip, NoCutOrFlippedByteGivesOtherContent) {
  const auto bytes = zip_of({{"a", "the first member, the first member"}, {.path = "b", .method = 0}});
  const auto intact = Archive(bytes).read_all();
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_NE(error_of([&] { Archive(bytes.substr(0, at)).read_all(); }), "") << at;
    auto flipped = bytes;
    flipped[at] ^= 0x10;
    error_of([&] {
      for (const auto& [path, content] : Archive(flipped).read_all()) {
        EXPECT_TRUE(content == intact.at("a") || content == intact.at("b")) << at;
      }
    });
  }
}

TEST(Zip, ADirectoryPastTheLimitIsNotRead) {
  const auto end = "PK\5\6" + little(0, 8) + little(kZipDirectoryLimit + 1, 4) + little(0, 6);
  const auto file = open_spool();
  lseek(file.get(), kZipDirectoryLimit + 1, SEEK_SET);
  write_all(file.get(), end);
  EXPECT_EQ(error_of([&] { read_zip_directory(range_reader(file.get()), size_of(file.get())); }),
            "its directory is larger than the limit of 64 MB");
}

TEST(WheelArchive, ListsMembersWhereTheyAreInstalled) {
  const Archive archive(zip_of({{"acme-1.data/platlib/acme/ops.so"},
                                {"acme/vendored-2.dist-info/METADATA", "Name: vendored\nVersion: 2\n"},
                                {"acme-1.dist-info/WHEEL", "Tag: py3-none-any\n"},
                                {"acme-1.dist-info/METADATA", "Name: acme\nVersion: 1\n"}}));
  const auto directory = decode<WheelDirectory>(archive.answer(WheelRequest::Work::directory));
  EXPECT_EQ(directory.metadata.name, "acme");
  EXPECT_THAT(directory.tags, ElementsAre("py3-none-any"));
  EXPECT_EQ(directory.members.at(2).path, "acme/ops.so");
}

TEST(WheelArchive, RefusesWhatIsNoWheelOrPastALimit) {
  const auto refusal = [](const std::vector<Entry>& entries) {
    return error_of([&] { Archive(zip_of(entries)).answer(WheelRequest::Work::directory); });
  };
  EXPECT_EQ(refusal({{"a.py"}}), "it is no wheel: it has no .dist-info/METADATA");
  EXPECT_EQ(refusal({{"a.dist-info/METADATA"}, {"b.dist-info/METADATA"}}), "it has more than one .dist-info folder");
  EXPECT_THAT(refusal({{.path = "a.dist-info/METADATA", .size = kMetadataLimit + 1}}), HasSubstr("limit of 16 MB"));
  EXPECT_EQ(error_of([] { unpack_wheel_files({}, {{.path = "a.h", .size = kUnpackLimit + 1}}, {}); }),
            "its headers unpack to more than the limit of 1 GB");
}

TEST(WheelArchive, OneBadMemberCostsNoOther) {
  const Archive archive(zip_of({{.path = "a", .crc_error = 1}, {.path = "b", .size = kSmallFilesLimit + 1}, {"c"}}));
  EXPECT_EQ(decode<FileTree>(archive.answer(WheelRequest::Work::files)), (FileTree{{"c", "content"}}));
}

}  // namespace
}  // namespace abibot
