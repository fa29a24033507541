#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/image/manifest.hpp"

namespace abibot {

std::string image_manifest_task(const TaskInput& input) {
  return encode(parse_manifest(input.request));
}

}  // namespace abibot
