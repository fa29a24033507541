#include "analyzers/base/sandbox/sandbox.hpp"
#include "bot/environment/local/disk.hpp"

namespace abibot {

std::string elf_files_task(const TaskInput& input) {
  return serve_elf_files(input.request);
}

}  // namespace abibot
