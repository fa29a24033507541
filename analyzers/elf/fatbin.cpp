#include "analyzers/elf/fatbin.hpp"

#include <algorithm>
#include <set>
#include <string>

namespace abibot {
namespace {

// The layout is that which nvcc writes; NVIDIA does not document it.

/// The magic number 0xBA55ED50, version 1 and a header of 16 bytes.
constexpr std::string_view kFatbinStart{"\x50\xed\x55\xba\x01\x00\x10\x00", 8};

struct FatbinHeader {
  std::uint64_t start;
  std::uint64_t entries_size;
};

struct FatbinEntry {
  static constexpr std::uint16_t kPtx = 1;
  static constexpr std::uint16_t kMachineCode = 2;
  static constexpr std::uint64_t kArchitectureOnly = 0x100000;
  static constexpr std::uint64_t kFamilyOnly = 0x200000;

  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t code_size;
  std::uint32_t compressed_size;
  std::uint32_t options;
  std::uint32_t code_version;
  std::uint32_t architecture;
  std::uint64_t name;
  std::uint64_t flags;
};

template <class T>
T fatbin_record(const ElfFile& file, std::uint64_t offset, std::uint64_t end) {
  T record{};
  if (end - offset < sizeof record ||
      file.copy(offset, {reinterpret_cast<char*>(&record), sizeof record}) < sizeof record) {
    throw Error("a CUDA fat binary is cut short");
  }
  return record;
}

/// Returns where the fat binary at `offset` ends.
std::uint64_t read_fatbin(const ElfFile& file, std::uint64_t offset, std::uint64_t limit, std::set<GpuCode>& found) {
  const auto header = fatbin_record<FatbinHeader>(file, offset, limit);
  offset += sizeof header;
  if (header.entries_size > limit - offset) throw Error("a CUDA fat binary is cut short");
  const std::uint64_t end = offset + header.entries_size;
  while (offset < end) {
    const auto entry = fatbin_record<FatbinEntry>(file, offset, end);
    if (entry.header_size < sizeof entry || entry.header_size > end - offset ||
        entry.code_size > end - offset - entry.header_size || entry.architecture > 9999) {
      throw Error("a CUDA fat binary has a damaged entry");
    }
    if (entry.kind == FatbinEntry::kPtx || entry.kind == FatbinEntry::kMachineCode) {
      const char suffix = (entry.flags & FatbinEntry::kArchitectureOnly) != 0 ? 'a'
                          : (entry.flags & FatbinEntry::kFamilyOnly) != 0     ? 'f'
                                                                              : '\0';
      found.insert({entry.kind == FatbinEntry::kPtx, static_cast<int>(entry.architecture), suffix});
    }
    offset += entry.header_size + entry.code_size;
  }
  return end;
}

/// Where the next fat binary starts; `end` if none does. Reads little at first, since they mostly follow each other.
std::uint64_t next_fatbin(const ElfFile& file, std::uint64_t offset, std::uint64_t end) {
  std::string piece;
  for (std::uint64_t size = 64; offset + kFatbinStart.size() <= end;
       size = std::min<std::uint64_t>(size * 16, 1 << 20)) {
    piece.resize(std::min(size, end - offset));
    if (file.copy(offset, piece) < piece.size()) break;
    if (const auto at = piece.find(kFatbinStart); at != std::string::npos) return offset + at;
    offset += piece.size() - (kFatbinStart.size() - 1);
  }
  return end;
}

}  // namespace

std::vector<GpuCode> read_gpu_code(const ElfFile& file) {
  std::set<GpuCode> found;
  if (has_sections(file.header())) {
    const auto section = file.section(".nv_fatbin");
    if (!section) return {};
    if (section->offset > file.size() || section->length > file.size() - section->offset) {
      throw Error("the section .nv_fatbin lies outside the file");
    }
    const auto end = section->offset + section->length;
    auto offset = next_fatbin(file, section->offset, end);
    if (offset == end && section->length > 0) throw Error("the section .nv_fatbin holds no CUDA fat binary");
    while (offset < end) offset = next_fatbin(file, read_fatbin(file, offset, end, found), end);
  } else {
    for (auto offset = next_fatbin(file, 0, file.size()); offset < file.size();) {
      try {
        offset = read_fatbin(file, offset, file.size(), found);
      } catch (const Error&) {
        ++offset;  // Outside a known section the magic number may be a constant in code.
      }
      offset = next_fatbin(file, offset, file.size());
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace abibot
