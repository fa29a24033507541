#include "analyzers/support/sandbox.hpp"
#include "bot/sources/python/page.hpp"

namespace abibot {

std::string python_page_task(const TaskInput& input) {
  return answer_page_request(input.request);
}

}  // namespace abibot
