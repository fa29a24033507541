#include "analyzers/archive/metadata.hpp"
#include "analyzers/support/codec.hpp"
#include "analyzers/support/sandbox.hpp"

namespace abibot {

std::string python_metadata_task(const TaskInput& input) {
  return encode(parse_core_metadata(input.request));
}

}  // namespace abibot
