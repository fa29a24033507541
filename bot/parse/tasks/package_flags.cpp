#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "bot/sources/headers/installed.hpp"

namespace abibot {

std::string package_flags_task(const TaskInput& input) {
  return encode(package_flags(decode<FileTree>(input.request)));
}

}  // namespace abibot
