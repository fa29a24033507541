#include "bot/builds/safety/mentions.hpp"

namespace abibot {

void mentions_fuzz(std::string_view input) {
  find_mentions(input, {"acme", "cuda", "nixl", "torch"});
}

}  // namespace abibot
