#include "analyzers/image/manifest.hpp"
#include "analyzers/support/codec.hpp"
#include "analyzers/support/sandbox.hpp"

namespace abibot {

std::string image_config_task(const TaskInput& input) {
  return encode(parse_image_config(input.request));
}

}  // namespace abibot
