#include "bot/config/config.hpp"

#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {

std::string config_task(const TaskInput& input) {
  return parse_repository_config(input.request);
}

}  // namespace abibot
