#include "analyzers/archive/read_ahead.hpp"

#include <algorithm>
#include <cstdint>

#include "abibot/package.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {

std::vector<ZipMember> worth_reading_ahead(const std::vector<ZipMember>& asked, const std::vector<ZipMember>& all) {
  constexpr std::uint64_t kLongStream = std::uint64_t{64} << 20;
  const auto largest = std::ranges::max_element(asked, {}, &ZipMember::size);
  if (largest == asked.end() || largest->size < kLongStream) return {};

  // Small libraries have more symbols to a byte, so the other core gets half as many bytes.
  auto room = largest->size / 2;
  for (const auto& member : asked) {
    if (member.path != largest->path) room -= std::min(room, member.size);
  }
  std::vector<ZipMember> neighbours;
  std::ranges::copy_if(all, std::back_inserter(neighbours), [&](const ZipMember& member) {
    return folder_of(member.path) == folder_of(largest->path) && may_be_elf(member.path) &&
           std::ranges::find(asked, member.path, &ZipMember::path) == asked.end();
  });
  std::ranges::stable_sort(neighbours, {}, &ZipMember::size);
  std::size_t count = 0;
  while (count < neighbours.size() && neighbours[count].size <= room) room -= neighbours[count++].size;
  neighbours.resize(count);
  return neighbours;
}

}  // namespace abibot
