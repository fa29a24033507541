#include "bot/sources/sdk/sdk_archive.hpp"

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {

/// Takes the platform and the served archive.
std::string sdk_archive_task(const TaskInput& input) {
  return encode(read_sdk_archive(input.data({}), std::string(input.request)));
}

}  // namespace abibot
