#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gelf.h>

#include "abibot/bytes.hpp"
#include "abibot/error.hpp"

namespace abibot {

/// The most bytes in one table of an ELF file: its strings, symbols or relocations.
inline constexpr std::uint64_t kElfTableLimit = std::uint64_t{256} << 20;

Error corrupt_elf(std::string_view cause);

bool is_64_bit_little_endian(const GElf_Ehdr& header);
bool has_sections(const GElf_Ehdr& header);
/// Whether they have a byte in common.
bool overlap(ByteRange one, ByteRange other);

/// A record at any alignment. Throws if it does not lie within `bytes`.
template <class T>
T record_at(std::string_view bytes, std::uint64_t offset, std::string_view what) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) {
    throw corrupt_elf(std::string(what) + " runs past its end");
  }
  T record;
  std::memcpy(&record, bytes.data() + offset, sizeof record);
  return record;
}

/// Checked access to an ELF file by the addresses that the loader uses. Views live as long as the ElfFile.
class ElfFile {
 public:
  /// `omitted` is machine code that this copy of the file lacks. To ask for it with `from`, `table` or `copy` is an
  /// Error.
  explicit ElfFile(int descriptor, ByteRange omitted = {0, 0});
  explicit ElfFile(std::string_view bytes);

  const GElf_Ehdr& header() const { return header_; }
  std::uint64_t size() const { return bytes_.size(); }

  /// Reads the program headers, and throws if the file is shorter than they or the section headers say. The members
  /// below need it, and a 64-bit little-endian file.
  void read_segments();
  const std::vector<GElf_Phdr>& segments() const { return segments_; }

  /// From `address` to the end of its segment.
  std::string_view from(std::uint64_t address, std::string_view what) const;
  std::string_view table(std::uint64_t address, std::uint64_t size, std::string_view what) const;
  /// The part of a segment that the file holds.
  std::string_view contents(const GElf_Phdr& segment) const;

  std::optional<ByteRange> section(std::string_view name) const;
  /// Copies without mapping, so that a walk over a large file leaves no pages resident. Short at the end of the file.
  std::size_t copy(std::uint64_t offset, std::span<char> into) const;
  /// Whether this copy of the file holds all of the range.
  bool keeps(ByteRange range) const { return !overlap(range, omitted_); }

 private:
  void open(Elf* elf);
  void require_kept(ByteRange range, std::string_view what) const;

  int descriptor_ = -1;
  ByteRange omitted_{0, 0};
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::string_view bytes_;
  GElf_Ehdr header_{};
  std::vector<GElf_Phdr> segments_;
};

}  // namespace abibot
