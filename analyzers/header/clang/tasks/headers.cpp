#include <unistd.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/header/clang/reading.hpp"
#include "analyzers/header/read_request.hpp"

namespace abibot {

std::string headers_task(const TaskInput& input) {
  const auto request = decode<ReadRequest>(input.request);
  const auto note_progress = [&](const std::string& path) {
    // If the note fails, a crash costs the whole set and not just this file.
    [[maybe_unused]] const auto written = pwrite(input.files.at(0), path.c_str(), path.size() + 1, 0);
  };
  return encode(read_model(HeaderFiles(request.source, request.options), note_progress));
}

}  // namespace abibot
