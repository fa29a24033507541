#include "analyzers/image/manifest.hpp"
#include "analyzers/support/codec.hpp"
#include "analyzers/support/sandbox.hpp"

namespace abibot {

std::string image_manifest_task(const TaskInput& input) {
  return encode(parse_manifest(input.request));
}

}  // namespace abibot
