#include "analyzers/archive/member_elf.hpp"

#include <string>

#include "analyzers/elf/spool.hpp"

namespace abibot {
namespace {

constexpr std::uint64_t kLargestInMemory = std::uint64_t{16} << 20;

}  // namespace

std::optional<ElfFacts> read_streamed_elf(std::uint64_t size, const std::function<void(const Sink&)>& stream) {
  if (size <= kLargestInMemory) {
    std::string held;
    held.reserve(size);
    stream([&](std::string_view piece) { held += piece; });
    return is_elf(held) ? std::optional(read_elf(held)) : std::nullopt;
  }

  ElfSpool spool(size);
  std::uint64_t offset = 0;
  stream([&](std::string_view piece) {
    spool.write(offset, piece);
    offset += piece.size();
  });
  return spool.holds_elf() ? std::optional(spool.read()) : std::nullopt;
}

}  // namespace abibot
