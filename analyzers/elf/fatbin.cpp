#include "analyzers/elf/fatbin.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace abibot {
namespace {

// The layout is that which nvcc writes; NVIDIA does not document it.

/// The magic number 0xBA55ED50, version 1 and a header of 16 bytes.
constexpr std::string_view kFatbinStart{"\x50\xed\x55\xba\x01\x00\x10\x00", 8};

/// The most entries of different kinds in one fat binary, and in a file's different fat binaries together.
constexpr std::size_t kGpuKindLimit = 65536;

/// How many fat binaries hold each combination of code.
struct FatbinCounts {
  std::map<std::set<GpuCode>, std::uint64_t> counts;
  std::size_t kinds = 0;
};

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
  std::uint16_t minor_version;
  std::uint16_t major_version;
  std::uint32_t architecture;
  std::uint64_t name;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t unpacked_size;
};

GpuCode kind_of(const FatbinEntry& entry) {
  const bool ptx = entry.kind == FatbinEntry::kPtx;
  const char suffix = (entry.flags & FatbinEntry::kArchitectureOnly) != 0 ? 'a'
                      : (entry.flags & FatbinEntry::kFamilyOnly) != 0     ? 'f'
                                                                          : '\0';
  return {ptx, static_cast<int>(entry.architecture), suffix, ptx ? entry.major_version * 10 + entry.minor_version : 0};
}

/// nvcc also writes a fat binary for a source file without kernels, and one for its device link, which is for its
/// default GPU unless the link line names others. The code may be compressed, so its size has to tell: these bounds lie
/// between the sizes of such files and of one with a kernel that does nothing.
bool lacks_kernels(const FatbinEntry& entry) {
  const std::uint64_t size = entry.compressed_size != 0 ? entry.unpacked_size : entry.code_size;
  if (entry.kind == FatbinEntry::kPtx) return size >= 40 && size < 100;
  return size >= 512 && size < (entry.architecture < 100 ? 2300 : 4000);
}

void require_few_kinds(std::size_t kinds) {
  if (kinds > kGpuKindLimit) {
    throw Error(fmt::format("it has more than the limit of {} kinds of GPU code", kGpuKindLimit), Error::Kind::limit);
  }
}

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
std::uint64_t read_fatbin(const ElfFile& file, std::uint64_t offset, std::uint64_t limit, FatbinCounts& found) {
  const auto header = fatbin_record<FatbinHeader>(file, offset, limit);
  offset += sizeof header;
  if (header.entries_size > limit - offset) throw Error("a CUDA fat binary is cut short");
  const std::uint64_t end = offset + header.entries_size;
  std::set<GpuCode> code;
  bool has_kernels = false;
  while (offset < end) {
    const auto entry = fatbin_record<FatbinEntry>(file, offset, end);
    if (entry.header_size < sizeof entry || entry.header_size > end - offset ||
        entry.code_size > end - offset - entry.header_size || entry.architecture > 9999) {
      throw Error("a CUDA fat binary has a damaged entry");
    }
    if (entry.kind == FatbinEntry::kPtx || entry.kind == FatbinEntry::kMachineCode) {
      code.insert(kind_of(entry));
      require_few_kinds(code.size());
      has_kernels = has_kernels || !lacks_kernels(entry);
    }
    offset += entry.header_size + entry.code_size;
  }
  if (has_kernels && found.counts[code]++ == 0) require_few_kinds(found.kinds += code.size());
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

FatbinCounts count_fatbins(const ElfFile& file) {
  FatbinCounts found;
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
      } catch (const Error& error) {
        if (error.kind() == Error::Kind::limit) throw;
        ++offset;  // Outside a known section the magic number may be a constant in code.
      }
      offset = next_fatbin(file, offset, file.size());
    }
  }
  return found;
}

}  // namespace

void read_gpu_code(const ElfFile& file, ElfFacts& facts) {
  std::set<GpuCode> all;
  for (const auto& [code, count] : count_fatbins(file).counts) {
    facts.fat_binaries.push_back({{code.begin(), code.end()}, count});
    all.insert(code.begin(), code.end());
  }
  facts.gpu_code.assign(all.begin(), all.end());
}

}  // namespace abibot
