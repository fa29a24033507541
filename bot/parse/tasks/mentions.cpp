#include "bot/builds/safety/mentions.hpp"

#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {

std::string mentions_task(const TaskInput& input) {
  return answer_mentions(input.request);
}

}  // namespace abibot
