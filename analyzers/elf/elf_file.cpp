#include "analyzers/elf/elf_file.hpp"

#include <array>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "abibot/elf.hpp"
#include "analyzers/base/system/files.hpp"

namespace abibot {
namespace {

void require_elf_start(std::string_view start) {
  if (!is_elf(start)) throw Error("not an ELF file");
  if (start.size() < sizeof(Elf64_Ehdr)) throw Error("truncated ELF file: it ends within its header");
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
}

void require_within(std::uint64_t file_size, std::uint64_t offset, std::uint64_t size, std::string_view what) {
  if (size > 0 && (offset > file_size || size > file_size - offset)) {
    throw Error(fmt::format("truncated ELF file: its {} bytes do not hold {}", file_size, what));
  }
}

}  // namespace

Error corrupt_elf(std::string_view cause) {
  return Error(fmt::format("corrupt ELF file: {}", cause));
}

bool is_64_bit_little_endian(const GElf_Ehdr& header) {
  return header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB;
}

bool has_sections(const GElf_Ehdr& header) {
  return header.e_shoff != 0 && header.e_shnum > 1 && header.e_shstrndx != SHN_UNDEF;
}

bool overlap(ByteRange one, ByteRange other) {
  if (one.offset > other.offset) std::swap(one, other);
  return other.length > 0 && other.offset - one.offset < one.length;
}

ElfFile::ElfFile(int descriptor, ByteRange omitted) : descriptor_(descriptor), omitted_(omitted) {
  std::array<char, sizeof(Elf64_Ehdr)> start{};
  require_elf_start({start.data(), copy(0, start)});
  open(elf_begin(descriptor, ELF_C_READ_MMAP, nullptr));
}

ElfFile::ElfFile(std::string_view bytes) {
  require_elf_start(bytes);
  open(elf_memory(const_cast<char*>(bytes.data()), bytes.size()));
}

void ElfFile::open(Elf* elf) {
  elf_.reset(elf);
  if (gelf_getehdr(elf, &header_) == nullptr) throw corrupt_elf("its header is not valid");
  std::size_t size = 0;
  const char* start = elf_rawfile(elf, &size);
  if (start == nullptr) throw Error(fmt::format("cannot map the ELF file: {}", elf_errmsg(-1)));
  bytes_ = {start, size};
}

void ElfFile::require_kept(ByteRange range, std::string_view what) const {
  if (overlap(range, omitted_)) {
    throw Error(fmt::format("{} lies among the machine code, which abibot drops from a large packed file", what));
  }
}

void ElfFile::read_segments() {
  if (header_.e_phnum > 0 && header_.e_phentsize != sizeof(Elf64_Phdr)) {
    throw corrupt_elf("its program headers have the wrong size");
  }
  require_within(size(), header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr), "the program headers");
  for (std::size_t i = 0; i < header_.e_phnum; ++i) {
    const auto segment = record_at<Elf64_Phdr>(bytes_, header_.e_phoff + i * sizeof(Elf64_Phdr), "a program header");
    if (segment.p_type == PT_LOAD) require_within(size(), segment.p_offset, segment.p_filesz, "every segment");
    segments_.push_back(segment);
  }
  if (header_.e_shoff != 0) {
    require_within(size(), header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr), "the section headers");
  }
}

std::string_view ElfFile::from(std::uint64_t address, std::string_view what) const {
  for (const auto& segment : segments_) {
    if (segment.p_type == PT_LOAD && address >= segment.p_vaddr && address - segment.p_vaddr < segment.p_filesz) {
      require_kept({segment.p_offset, segment.p_filesz}, what);
      return contents(segment).substr(address - segment.p_vaddr);
    }
  }
  throw corrupt_elf(fmt::format("{} lies outside its segments", what));
}

std::string_view ElfFile::table(std::uint64_t address, std::uint64_t size, std::string_view what) const {
  if (size == 0) return {};
  const auto rest = from(address, what);
  if (size > rest.size()) throw corrupt_elf(fmt::format("{} runs past its end", what));
  if (size > kElfTableLimit)
    throw Error(fmt::format("{} is larger than the limit of {} MB", what, kElfTableLimit >> 20), Error::Kind::limit);
  return rest.substr(0, size);
}

std::string_view ElfFile::contents(const GElf_Phdr& segment) const {
  return segment.p_offset <= size() ? bytes_.substr(segment.p_offset, segment.p_filesz) : std::string_view();
}

std::optional<ByteRange> ElfFile::section(std::string_view name) const {
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf_.get(), &names) != 0) return std::nullopt;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    GElf_Shdr entry;
    if (gelf_getshdr(section, &entry) == nullptr || entry.sh_type == SHT_NOBITS) continue;
    const char* own = elf_strptr(elf_.get(), names, entry.sh_name);
    if (own != nullptr && own == name) return ByteRange{entry.sh_offset, entry.sh_size};
  }
  return std::nullopt;
}

std::size_t ElfFile::copy(std::uint64_t offset, std::span<char> into) const {
  require_kept({offset, into.size()}, "a section");
  if (descriptor_ < 0) return offset < size() ? bytes_.copy(into.data(), into.size(), offset) : 0;
  const auto got = TEMP_FAILURE_RETRY(pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)));
  if (got < 0) throw system_error("cannot read it");
  return static_cast<std::size_t>(got);
}

}  // namespace abibot
