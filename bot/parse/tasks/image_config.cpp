#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/image/manifest.hpp"

namespace abibot {

std::string image_config_task(const TaskInput& input) {
  return encode(parse_image_config(input.request));
}

}  // namespace abibot
