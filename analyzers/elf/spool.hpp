#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "abibot/bytes.hpp"
#include "abibot/elf.hpp"
#include "analyzers/base/system/files.hpp"

namespace abibot {

/// Takes a large file from a stream to the ELF reader, through a temporary file and not through memory. It leaves
/// holes for zeros, which compress a thousandfold and could fill the disk, and for machine code, which nothing reads.
class ElfSpool {
 public:
  explicit ElfSpool(std::uint64_t size);

  /// Pieces come in the order of their offsets. What lies between two is zeros.
  void write(std::uint64_t offset, std::string_view piece);

  /// If not, the rest of the file is dropped.
  bool holds_elf() const { return is_elf(start_); }
  /// The machine code that is left out. Empty unless the linker gave it a segment of its own.
  ByteRange omitted() const { return omitted_; }
  /// As `read_elf`. A table that lies in the omitted code is an Error too.
  ElfFacts read() const;

 private:
  void keep(std::uint64_t offset, std::string_view piece);

  Descriptor file_ = open_spool();
  std::string start_;
  ByteRange omitted_{0, 0};
};

}  // namespace abibot
