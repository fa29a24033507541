#include "analyzers/elf/read_elf.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/elf/dynamic.hpp"
#include "analyzers/elf/fatbin.hpp"
#include "analyzers/elf/strings.hpp"

namespace abibot {
namespace {

/// The most libraries or version nodes that one file may name, and the longest such name or search path.
constexpr std::size_t kElfListLimit = 4096;
constexpr std::size_t kElfNameLimit = 32768;

std::string machine_name(const GElf_Ehdr& header) {
  const bool usual = is_64_bit_little_endian(header);
  if (usual && header.e_machine == EM_X86_64) return "x86_64";
  if (usual && header.e_machine == EM_AARCH64) return "aarch64";
  switch (header.e_machine) {
    case EM_386:
      return "i686";
    case EM_ARM:
      return "armv7l";
    case EM_PPC64:
      return "ppc64le";
    case EM_S390:
      return "s390x";
    case EM_RISCV:
      return "riscv64";
    case EM_CUDA:
    case EM_AMDGPU:
      return "gpu";
    default:
      return fmt::format("machine {}", header.e_machine);
  }
}

std::string dynamic_string(const ElfFacts& facts, std::uint64_t offset) {
  if (offset >= facts.names.size()) throw corrupt_elf("a name lies outside the string table");
  const std::string_view name = facts.names.c_str() + offset;
  if (name.size() > kElfNameLimit) {
    throw Error(fmt::format("a library name or search path is longer than the limit of {} bytes", kElfNameLimit),
                Error::Kind::limit);
  }
  return std::string(name);
}

void require_short_list(std::size_t size) {
  if (size > kElfListLimit) {
    throw Error(fmt::format("it names more than the limit of {} libraries or versions", kElfListLimit),
                Error::Kind::limit);
  }
}

void read_versions(const ElfFile& file, const DynamicTags& tags, ElfFacts& facts) {
  constexpr std::string_view kWhat = "a list of versions";
  std::size_t seen = 0;
  const auto add = [&](std::size_t index, ElfVersion version) {
    index &= 0x7fff;
    require_short_list(std::max(++seen, index));
    if (index >= facts.versions.size()) facts.versions.resize(index + 1);
    facts.versions[index] = std::move(version);
  };
  if (tags.contains(DT_VERDEF)) {
    const auto list = file.from(tags.at(DT_VERDEF), kWhat);
    for (std::uint64_t at = 0, step = 1; step != 0; at += step) {
      const auto entry = record_at<Elf64_Verdef>(list, at, kWhat);
      add(entry.vd_ndx, {dynamic_string(facts, record_at<Elf64_Verdaux>(list, at + entry.vd_aux, kWhat).vda_name)});
      step = entry.vd_next;
    }
  }
  if (tags.contains(DT_VERNEED)) {
    const auto list = file.from(tags.at(DT_VERNEED), kWhat);
    for (std::uint64_t at = 0, step = 1; step != 0; at += step) {
      const auto entry = record_at<Elf64_Verneed>(list, at, kWhat);
      for (std::uint64_t node_at = at + entry.vn_aux, node_step = 1; node_step != 0; node_at += node_step) {
        const auto node = record_at<Elf64_Vernaux>(list, node_at, kWhat);
        add(node.vna_other, {dynamic_string(facts, node.vna_name), dynamic_string(facts, entry.vn_file),
                             (node.vna_flags & VER_FLG_WEAK) != 0});
        node_step = node.vna_next;
      }
      step = entry.vn_next;
    }
  }
}

void read_dynamic_section(const ElfFile& file, const GElf_Phdr& segment, ElfFacts& facts) {
  constexpr std::string_view kWhat = "the dynamic section";
  const auto entries = file.table(segment.p_vaddr, segment.p_filesz, kWhat);
  DynamicTags tags;
  std::vector<std::uint64_t> needed;
  for (std::size_t at = 0; at < entries.size(); at += sizeof(Elf64_Dyn)) {
    const auto entry = record_at<Elf64_Dyn>(entries, at, kWhat);
    if (entry.d_tag == DT_NULL) break;
    if (entry.d_tag == DT_NEEDED || entry.d_tag == DT_FILTER) needed.push_back(entry.d_un.d_val);
    tags[entry.d_tag] = entry.d_un.d_val;
    require_short_list(std::max(needed.size(), tags.size()));
  }
  if (!tags.contains(DT_STRTAB) || !tags.contains(DT_STRSZ)) throw corrupt_elf("it has no string table");
  facts.names = file.table(tags.at(DT_STRTAB), tags.at(DT_STRSZ), "the string table");
  for (const auto name : needed) facts.needed.push_back(dynamic_string(facts, name));
  if (tags.contains(DT_SONAME)) facts.soname = dynamic_string(facts, tags.at(DT_SONAME));
  if (tags.contains(DT_RPATH)) facts.rpath = dynamic_string(facts, tags.at(DT_RPATH));
  if (tags.contains(DT_RUNPATH)) facts.runpath = dynamic_string(facts, tags.at(DT_RUNPATH));
  const std::uint64_t flags = tags.contains(DT_FLAGS_1) ? tags.at(DT_FLAGS_1) : 0;
  facts.no_default_folders = (flags & DF_1_NODEFLIB) != 0;
  const bool program = file.header().e_type == ET_EXEC || (flags & DF_1_PIE) != 0;
  facts.kind = program ? ElfFacts::Kind::program : ElfFacts::Kind::library;
  read_versions(file, tags, facts);
  read_dynamic_symbols(file, tags, facts);
}

/// As for the loader, the last such header counts.
ElfFacts::Stack stack_asked_by(const ElfFile& file) {
  auto stack = ElfFacts::Stack::unstated;
  for (const auto& segment : file.segments()) {
    if (segment.p_type == PT_GNU_STACK)
      stack = (segment.p_flags & PF_X) != 0 ? ElfFacts::Stack::executable : ElfFacts::Stack::plain;
  }
  return stack;
}

std::string build_id_of(const ElfFile& file) {
  const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
  for (const auto& segment : file.segments()) {
    if (segment.p_type != PT_NOTE) continue;
    const auto notes = file.contents(segment).substr(0, 4096);
    for (std::uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= notes.size();) {
      const auto note = record_at<Elf64_Nhdr>(notes, at, "a note");
      const auto body = at + sizeof note + padded(note.n_namesz);
      if (note.n_type == NT_GNU_BUILD_ID && body < notes.size() && notes.substr(at + sizeof note).starts_with("GNU")) {
        return to_hex(notes.substr(body, note.n_descsz));
      }
      at = body + padded(note.n_descsz);
    }
  }
  std::size_t hash = 0;
  for (const auto& segment : file.segments()) {
    if (segment.p_type == PT_LOAD)
      hash = hash * 31 + std::hash<std::string_view>{}(file.contents(segment).substr(0, kHashedSegmentStart));
  }
  return fmt::format("{:x}", hash);
}

}  // namespace

ElfFacts facts_of(ElfFile file, OpenedNames opened) {
  ElfFacts facts;
  facts.size = file.size();
  facts.machine = machine_name(file.header());
  if (file.header().e_type != ET_DYN && file.header().e_type != ET_EXEC) return facts;
  if (facts.machine != "x86_64" && facts.machine != "aarch64") return facts;

  file.read_segments();
  if (file.segments().empty()) throw corrupt_elf("it has no segments");
  facts.build_id = build_id_of(file);
  const auto dynamic = std::ranges::find(file.segments(), Elf64_Word{PT_DYNAMIC}, &GElf_Phdr::p_type);
  if (dynamic == file.segments().end()) {
    if (file.header().e_type == ET_DYN) throw corrupt_elf("it has no dynamic section");
    return facts;
  }
  if (dynamic->p_filesz == 0) return facts;
  read_dynamic_section(file, *dynamic, facts);
  facts.stack = stack_asked_by(file);
  facts.strings = read_strings(file, facts, opened);
  try {
    read_gpu_code(file, facts);
  } catch (const Error& error) {
    facts.gpu_problem = error.what();
  }
  return facts;
}

bool is_elf(std::string_view start) {
  return start.starts_with(ELFMAG);
}

ElfFacts read_elf(int descriptor, OpenedNames opened) {
  return facts_of(ElfFile(descriptor), opened);
}

ElfFacts read_elf(std::string_view bytes) {
  return facts_of(ElfFile(bytes));
}

}  // namespace abibot
