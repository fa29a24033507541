#include "analyzers/archive/wheel_task.hpp"

namespace abibot {

std::string zip_task(const TaskInput& input) {
  return answer_wheel_task(input);
}

}  // namespace abibot
