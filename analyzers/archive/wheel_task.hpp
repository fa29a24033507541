#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "abibot/bytes.hpp"
#include "analyzers/archive/zip_directory.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {

/// What the functions of wheel_archive.hpp ask of their child.
struct WheelRequest {
  enum class Work { directory, binaries, files };

  Work work = Work::directory;
  std::uint64_t size = 0;
  /// In the order of their offsets.
  std::vector<ZipMember> members;

  void serialize(auto& archive) { archive(work, size, members); }
};

/// Does the work in the calling process, and gives the encoded result.
std::string answer_wheel_request(const WheelRequest& request, const RangeReader& data);

/// The same for a task, whose wheel is its inherited file or else is served.
std::string answer_wheel_task(const TaskInput& input);

}  // namespace abibot
