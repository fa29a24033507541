#include "analyzers/elf/spool.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include <unistd.h>

#include "analyzers/elf/elf_file.hpp"
#include "analyzers/elf/read_elf.hpp"

namespace abibot {
namespace {

/// Linkers put the program headers within this many bytes of the start.
constexpr std::size_t kSpoolStart = 4096;

bool all_zero(std::string_view bytes) {
  return bytes.empty() || (bytes[0] == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

/// Empty unless `start` holds them all.
std::vector<Elf64_Phdr> leading_segments(std::string_view start, const Elf64_Ehdr& header) {
  if (!is_64_bit_little_endian(header) || header.e_phentsize != sizeof(Elf64_Phdr) || header.e_phoff > start.size() ||
      header.e_phnum * sizeof(Elf64_Phdr) > start.size() - header.e_phoff) {
    return {};
  }
  std::vector<Elf64_Phdr> segments(header.e_phnum);
  start.copy(reinterpret_cast<char*>(segments.data()), segments.size() * sizeof(Elf64_Phdr), header.e_phoff);
  return segments;
}

/// lld, and GNU ld with `-z separate-code`, put the tables in a read-only segment and nothing but code in the next.
/// Without section headers the whole file has to be searched for GPU code.
ByteRange separate_code(std::string_view start) {
  constexpr ByteRange kNone{0, 0};
  const auto header = record_at<Elf64_Ehdr>(start, 0, "the header");
  const auto segments = leading_segments(start, header);
  std::vector<Elf64_Phdr> loaded;
  std::ranges::copy_if(segments, std::back_inserter(loaded), [](const auto& one) { return one.p_type == PT_LOAD; });
  if (!has_sections(header) || loaded.size() < 2) return kNone;

  const Elf64_Phdr& text = loaded[1];
  if (loaded[0].p_flags != PF_R || text.p_flags != (PF_R | PF_X) || text.p_filesz <= kHashedSegmentStart ||
      text.p_offset > header.e_shoff || text.p_filesz > header.e_shoff - text.p_offset) {
    return kNone;
  }
  const ByteRange range{text.p_offset + kHashedSegmentStart, text.p_filesz - kHashedSegmentStart};
  const auto shares = [&](const Elf64_Phdr& one) { return overlap(range, {one.p_offset, one.p_filesz}); };
  return std::ranges::count_if(segments, shares) == 1 ? range : kNone;
}

}  // namespace

ElfSpool::ElfSpool(std::uint64_t size) {
  if (ftruncate(file_.get(), static_cast<off_t>(size)) != 0) throw system_error("cannot spool a library");
}

void ElfSpool::write(std::uint64_t offset, std::string_view piece) {
  if (start_.size() < kSpoolStart) {
    start_.resize(std::min<std::uint64_t>(offset, kSpoolStart));
    start_ += piece.substr(0, kSpoolStart - start_.size());
    if (start_.size() == kSpoolStart) omitted_ = separate_code(start_);
  }
  if (start_.size() == kSpoolStart && !holds_elf()) return;

  const auto within = [&](std::uint64_t at) { return std::clamp(at, offset, offset + piece.size()) - offset; };
  const auto resume = within(omitted_.offset + omitted_.length);
  keep(offset, piece.substr(0, within(omitted_.offset)));
  keep(offset + resume, piece.substr(resume));
}

void ElfSpool::keep(std::uint64_t offset, std::string_view piece) {
  if (all_zero(piece)) return;
  lseek(file_.get(), static_cast<off_t>(offset), SEEK_SET);
  write_all(file_.get(), piece);
}

ElfFacts ElfSpool::read() const {
  return facts_of(ElfFile(file_.get(), omitted_));
}

}  // namespace abibot
