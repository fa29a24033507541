#include "bot/sources/sdk/sdk_archive.hpp"

#include <string_view>

namespace abibot {

void sdk_archive_fuzz(std::string_view input) {
  const Reader stream = [&](std::span<char> buffer) {
    const auto size = input.copy(buffer.data(), buffer.size());
    input.remove_prefix(size);
    return size;
  };
  read_sdk_archive(stream, "x86_64");
}

}  // namespace abibot
