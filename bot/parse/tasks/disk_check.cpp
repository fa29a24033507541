#include "analyzers/base/sandbox/sandbox.hpp"
#include "bot/environment/local/disk.hpp"

namespace abibot {

std::string disk_check_task(const TaskInput& input) {
  return serve_disk_check(input.request);
}

}  // namespace abibot
