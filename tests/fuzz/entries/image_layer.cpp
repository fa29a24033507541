#include <string_view>

#include "analyzers/image/inventory.hpp"

namespace abibot {

void image_layer_fuzz(std::string_view input) {
  const Reader stream = [&](std::span<char> buffer) {
    const auto size = input.copy(buffer.data(), buffer.size());
    input.remove_prefix(size);
    return size;
  };
  std::vector<std::string> bundles;
  const Sink keep = [&](std::string_view bundle) { bundles.emplace_back(bundle); };
  const auto contents = std::make_shared<ImageContents>();
  contents->tree.add(read_layer(stream, keep, {.unpacked_bytes = 16 << 20, .elf_bytes = 1 << 20}));
  contents->layer_keys = {"layer"};
  contents->bundle = [&](std::size_t /*layer*/, std::uint32_t bundle) { return bundles.at(bundle); };
  take_inventory(contents, {}, "x86_64");
}

}  // namespace abibot
