#include "analyzers/symbol/paste.hpp"

#include "analyzers/support/codec.hpp"
#include "analyzers/support/sandbox.hpp"

namespace abibot {

std::string paste_task(const TaskInput& input) {
  return encode(read_paste(input.request));
}

}  // namespace abibot
