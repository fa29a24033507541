#include "analyzers/archive/metadata.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {

std::string python_metadata_task(const TaskInput& input) {
  return encode(parse_core_metadata(input.request));
}

}  // namespace abibot
