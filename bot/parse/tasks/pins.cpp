#include "analyzers/base/sandbox/sandbox.hpp"
#include "bot/pins/pin_files.hpp"

namespace abibot {

std::string pins_task(const TaskInput& input) {
  return parse_pin_files(input.request);
}

}  // namespace abibot
