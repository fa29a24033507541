#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/error.hpp"

namespace abibot {

/// Goes into every cache key of ElfFacts. Raise it when they or their reader change.
inline constexpr int kElfFactsVersion = 3;

/// The hash of DT_GNU_HASH without its lowest bit, which is how an ELF file stores it.
std::uint32_t symbol_hash(std::string_view name);

struct ElfSymbol {
  enum Flag : std::uint16_t {
    weak = 1,
    /// Not the default version of its name: `name@V`, as against `name@@V`.
    hidden = 2,
    /// An import that a program copies into itself, so that its own definition does not count.
    copied = 4,
  };

  /// Where its name starts in `ElfFacts::names`.
  std::uint32_t name = 0;
  std::uint32_t hash = 0;
  /// An index into `ElfFacts::versions`; 0 and 1 mean no version.
  std::uint16_t version = 0;
  std::uint16_t flags = 0;

  bool is(Flag flag) const { return (flags & flag) != 0; }
};

/// Symbols as packed bytes, so that storing and loading them is one copy.
class ElfSymbols {
 public:
  std::size_t size() const { return bytes_.size() / sizeof(ElfSymbol); }
  const ElfSymbol* begin() const { return reinterpret_cast<const ElfSymbol*>(bytes_.data()); }
  const ElfSymbol* end() const { return begin() + size(); }

  void assign(const std::vector<ElfSymbol>& symbols);
  void serialize(auto& archive) { archive(bytes_); }

 private:
  std::vector<char> bytes_;
};

/// A version node, such as `GLIBC_2.34`.
struct ElfVersion {
  std::string name;
  /// The library that has to define it; empty if this file defines it.
  std::string library;
  /// The loader goes on without it.
  bool weak = false;

  void serialize(auto& archive) { archive(name, library, weak); }
};

/// One kind of entry in a CUDA fat binary.
struct GpuCode {
  /// PTX, which the driver compiles, as against machine code.
  bool ptx = false;
  /// 90 for `sm_90`.
  int architecture = 0;
  /// `a` for that architecture alone, `f` for its family, else 0.
  char suffix = 0;
  /// 88 for PTX ISA 8.8; 0 for machine code.
  int ptx_version = 0;

  auto operator<=>(const GpuCode&) const = default;
  void serialize(auto& archive) { archive(ptx, architecture, suffix, ptx_version); }
};

/// The CUDA fat binaries of a file that hold the same kinds of code. Each has the kernels of one source file, and the
/// driver picks an entry from each by itself.
struct FatBinaries {
  /// Sorted, each kind once.
  std::vector<GpuCode> code;
  std::uint64_t count = 0;

  bool operator==(const FatBinaries&) const = default;
  void serialize(auto& archive) { archive(code, count); }
};

/// What a file's constant strings tell of what it asks for at run time. Each list is sorted, and is read only from a
/// file that imports a function which takes such names.
struct ElfStrings {
  /// The file names of libraries, if it imports `dlopen`.
  std::vector<std::string> libraries;
  /// If it serves Python: private modules (`acme.core._impl`) and tables of functions (`_ACME_API`).
  std::vector<std::string> python_names;
  /// The key under which a binding generator shares its registry of types, such as `__bind_internals_v4_gcc__`.
  std::string internals;
  /// Beside `internals`: the mangled classes whose run-time type it uses. It also spells the bare name of each of
  /// `named_classes`, as the module that makes a Python class of one does.
  std::vector<std::string> named_classes;
  std::vector<std::string> other_classes;
  /// A list passed its limit, and lacks some strings.
  bool cut = false;

  void serialize(auto& archive) { archive(libraries, python_names, internals, named_classes, other_classes, cut); }
};

/// What the dynamic loader sees of one file.
struct ElfFacts {
  enum class Kind {
    library,
    program,
    /// A static program, an object file or debug information: nothing for the loader.
    other,
  };

  /// What PT_GNU_STACK asks for. Without that header, x86-64 gets an executable stack and aarch64 does not.
  enum class Stack { plain, executable, unstated };

  Kind kind = Kind::other;
  /// `x86_64` or `aarch64`. Of a file for any other machine nothing more is read.
  std::string machine;
  std::uint64_t size = 0;
  /// The GNU build id, or without one a hash of the start of each segment.
  std::string build_id;

  std::string soname;
  std::vector<std::string> needed;
  /// As written, with colons and `$ORIGIN`.
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  /// Linked with `-z nodefaultlib`.
  bool no_default_folders = false;
  Stack stack = Stack::plain;
  ElfStrings strings;

  /// By the file's own version index. An index that it does not use has an empty name.
  std::vector<ElfVersion> versions;
  /// The dynamic string table.
  std::string names;
  /// The undefined symbols that relocations refer to.
  ElfSymbols imports;
  /// The definitions, grouped by `hash / 2 % (buckets.size() - 1)`; `buckets` holds where each group starts.
  ElfSymbols exports;
  std::vector<std::uint32_t> buckets;

  /// Without those that are too small to hold a kernel.
  std::vector<FatBinaries> fat_binaries;
  /// What they hold together: sorted, each kind once.
  std::vector<GpuCode> gpu_code;
  /// Why `gpu_code` may be incomplete; empty if it is not.
  std::string gpu_problem;

  void serialize(auto& archive) {
    archive(stack, strings);
    archive(kind, machine, size, build_id, soname, needed, rpath, runpath, no_default_folders, versions, names, imports,
            exports, buckets, fat_binaries, gpu_code, gpu_problem);
  }

  std::string_view name(const ElfSymbol& symbol) const;
  /// Null for a symbol without a version.
  const ElfVersion* version(const ElfSymbol& symbol) const;
  bool defines_version(std::string_view version) const;
  /// Whether the loader would bind a reference to a definition here. An empty `version` is a reference without one.
  bool provides(std::string_view symbol, std::uint32_t hash, std::string_view version) const;
  bool provides(std::string_view symbol) const { return provides(symbol, symbol_hash(symbol), {}); }
  /// Equal for copies of one binary, whatever they are named. It is computed on each call.
  std::string identity() const;
};

/// The outcome of reading one file. Both members are empty if it is no ELF file.
struct ElfReading {
  std::shared_ptr<const ElfFacts> facts;
  /// Why it could not be read, without the file's name.
  std::string problem;
  Error::Kind problem_kind = Error::Kind::input;
};

/// Whether the bytes start as an ELF file does.
bool is_elf(std::string_view start);

/// Whether to search a file for `ElfStrings::libraries`, which only a comparison of two environments needs.
enum class OpenedNames { read, skip };

/// Parses in the calling process, so call it from a sandboxed task. Memory does not grow with the file's code or data,
/// and section headers are not needed. Throws an Error that gives the cause, but no file name, if the file is no ELF
/// file, is truncated or is corrupt.
ElfFacts read_elf(int descriptor, OpenedNames opened = OpenedNames::read);
ElfFacts read_elf(std::string_view bytes);

}  // namespace abibot
