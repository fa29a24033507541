#include "analyzers/base/sandbox/sandbox.hpp"
#include "bot/builds/survey.hpp"

namespace abibot {

std::string pins_task(const TaskInput& input) {
  return answer_survey_task(input);
}

}  // namespace abibot
