#include "analyzers/base/sandbox/sandbox.hpp"
#include "bot/sources/headers/library_exports.hpp"

namespace abibot {

std::string exports_task(const TaskInput& input) {
  return serve_exports(input);
}

}  // namespace abibot
