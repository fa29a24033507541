#include "analyzers/elf/spool.hpp"

#include <cstring>

#include <fmt/format.h>

#include "analyzers/archive/member_elf.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/elf/elf_file.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using ::testing::ElementsAre;

constexpr std::uint64_t kCodeSize = 1 << 20;

/// An export, an import, a megabyte of code, and a fat binary for sm_90 in a section with these flags.
std::string linked_library(const std::string& options, const std::string& fatbin_flags = "a") {
  const TemporaryFolder folder;
  const auto source = fmt::format(R"(
    .section .note.GNU-stack
    .section .nv_fatbin,"{}"
    .quad 0x00100001ba55ed50, 64, 0x4001010002, 0, 0, 90 << 32, 0, 0, 0, 0
    .data
    .quad imported
    .text
    .globl exported
    exported: .fill {}, 1, 0x55)",
                                  fatbin_flags, kCodeSize);
  write_tree(folder.path(), {{"a.s", source + "\n"}});
  must_run(fmt::format("cd {} && clang-19 -shared a.s {}", folder.path().string(), options));
  return read_file(folder.path() / "a.out");
}

/// GNU ld gives code the address of its offset, so either will do.
void point_symbol_table_at(std::string& bytes, std::uint64_t address) {
  const auto header = record_at<Elf64_Ehdr>(bytes, 0, "the header");
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = record_at<Elf64_Phdr>(bytes, header.e_phoff + i * sizeof(Elf64_Phdr), "a segment");
    if (segment.p_type != PT_DYNAMIC) continue;
    auto at = segment.p_offset;
    while (record_at<Elf64_Dyn>(bytes, at, "the dynamic section").d_tag != DT_SYMTAB) at += sizeof(Elf64_Dyn);
    std::memcpy(&bytes[at + offsetof(Elf64_Dyn, d_un)], &address, sizeof address);
  }
}

ElfSpool spooled(std::string_view bytes, std::size_t piece = 4099) {
  ElfSpool spool(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); at += piece) spool.write(at, bytes.substr(at, piece));
  return spool;
}

TEST(ElfSpool, GivesTheFactsOfTheWholeFile) {
  const std::vector<std::pair<std::string, bool>> cases = {{"-fuse-ld=bfd -z separate-code", true},
                                                           {"-fuse-ld=bfd -z separate-code -Wl,--build-id=none", true},
                                                           {"-fuse-ld=bfd -z noseparate-code", false},
                                                           {"-fuse-ld=lld-19", true},
                                                           {"-fuse-ld=lld-19 -Wl,--no-rosegment", false}};
  for (const auto& [options, separate] : cases) {
    const auto bytes = linked_library(options);
    const ElfFacts whole = read_elf(bytes);
    ASSERT_TRUE(whole.provides("exported"));
    ASSERT_THAT(whole.gpu_code, ElementsAre(GpuCode{.architecture = 90}));
    for (const std::size_t piece : {61, 4099, 1 << 22}) {
      SCOPED_TRACE(fmt::format("{} {}", options, piece));
      const auto spool = spooled(bytes, piece);
      EXPECT_EQ(spool.omitted().length > kCodeSize * 9 / 10, separate);
      EXPECT_TRUE(encode(spool.read()) == encode(whole));
    }
  }
}

TEST(ElfSpool, KeepsTheCodeOfAFileWithoutSectionHeaders) {
  auto bytes = linked_library("-fuse-ld=bfd -z separate-code", "ax");
  std::memset(&bytes[offsetof(Elf64_Ehdr, e_shnum)], 0, sizeof(Elf64_Half));
  EXPECT_THAT(spooled(bytes).read().gpu_code, ElementsAre(GpuCode{.architecture = 90}));
}

TEST(ElfSpool, OmittedBytesAreNeverTakenForZeros) {
  const std::string cause = " lies among the machine code, which abibot drops from a large packed file";
  auto bytes = linked_library("-fuse-ld=bfd -z separate-code", "ax");
  EXPECT_EQ(spooled(bytes).read().gpu_problem, "a section" + cause);

  point_symbol_table_at(bytes, spooled(bytes).omitted().offset);
  EXPECT_EQ(error_of([&] { spooled(bytes).read(); }), "the symbol table" + cause);
}

TEST(ElfSpool, ALargeMemberOfAWheelIsReadLikeASmallOne) {
  const auto streamed = [](std::string bytes) {
    bytes.resize(17 << 20, 'x');
    return read_streamed_elf(bytes.size(), [&](const Sink& sink) {
      for (std::size_t at = 0; at < bytes.size(); at += 100000) sink(std::string_view(bytes).substr(at, 100000));
    });
  };
  EXPECT_TRUE(streamed(linked_library("")).value_or(ElfFacts()).provides("exported"));
  EXPECT_FALSE(streamed("INPUT(liba.so.1)").has_value());
}

}  // namespace
}  // namespace abibot
