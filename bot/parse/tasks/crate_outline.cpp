#include "bot/sources/sdk/crate_outline.hpp"

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {

std::string crate_outline_task(const TaskInput& input) {
  const auto [folder, files] = decode<std::pair<std::string, FileTree>>(input.request);
  return encode(read_crate_outline(folder, files));
}

}  // namespace abibot
