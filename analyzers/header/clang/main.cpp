// abibot-clang: the child in which Clang reads C and C++. A task is a file `tasks/NAME.cpp` that defines
// `std::string NAME_task(const TaskInput&)`.

#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {
#define ABIBOT_ENTRY(name) std::string name##_task(const TaskInput& input);
#include "tasks.inc"
#undef ABIBOT_ENTRY
}  // namespace abibot

int main(int argc, char** argv) {
#define ABIBOT_ENTRY(name) {#name, abibot::name##_task},
  return abibot::serve_task(argc, argv,
                            {
#include "tasks.inc"
                            });
}
