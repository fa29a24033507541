#include "bot/sources/sdk/crate_archive.hpp"

#include "analyzers/support/codec.hpp"
#include "analyzers/support/sandbox.hpp"

namespace abibot {

std::string crate_archive_task(const TaskInput& input) {
  return encode(unpack_crate(input.request));
}

}  // namespace abibot
