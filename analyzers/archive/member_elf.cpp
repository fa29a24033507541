#include "analyzers/archive/member_elf.hpp"

#include <cstring>
#include <string>

#include <unistd.h>

#include "analyzers/support/files.hpp"

namespace abibot {
namespace {

constexpr std::uint64_t kLargestInMemory = std::uint64_t{16} << 20;
constexpr std::size_t kElfStart = 64;

bool all_zero(std::string_view bytes) {
  return bytes.empty() || (bytes[0] == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

}  // namespace

std::optional<ElfFacts> read_streamed_elf(std::uint64_t size, const std::function<void(const Sink&)>& stream) {
  std::string held;
  if (size <= kLargestInMemory) {
    held.reserve(size);
    stream([&](std::string_view piece) { held += piece; });
    return is_elf(held) ? std::optional(read_elf(held)) : std::nullopt;
  }

  const auto spool = open_spool();
  stream([&](std::string_view piece) {
    held += piece.substr(0, kElfStart - held.size());
    if (held.size() == kElfStart && !is_elf(held)) return;
    // Zeros compress a thousandfold. Left as holes, they cannot fill the disk.
    if (!all_zero(piece)) return write_all(spool.get(), piece);
    lseek(spool.get(), static_cast<off_t>(piece.size()), SEEK_CUR);
  });
  if (!is_elf(held)) return std::nullopt;
  if (ftruncate(spool.get(), static_cast<off_t>(size)) != 0) throw system_error("cannot write");
  return read_elf(spool.get());
}

}  // namespace abibot
