#include "analyzers/symbol/paste.hpp"

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {

std::string paste_task(const TaskInput& input) {
  return encode(read_paste(input.request));
}

}  // namespace abibot
