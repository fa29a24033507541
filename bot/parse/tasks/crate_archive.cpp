#include "bot/sources/sdk/crate_archive.hpp"

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {

std::string crate_archive_task(const TaskInput& input) {
  return encode(unpack_crate(input.request));
}

}  // namespace abibot
