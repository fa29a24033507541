#include "bot/config/config.hpp"

#include "analyzers/support/sandbox.hpp"

namespace abibot {

std::string config_task(const TaskInput& input) {
  return parse_repository_config(input.request);
}

}  // namespace abibot
