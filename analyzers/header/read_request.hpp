#pragma once

#include "abibot/headers.hpp"

namespace abibot {

/// What the `headers` task of abibot-clang is asked. The task keeps the path of the file that Clang is reading, ended
/// by a zero byte, at the start of its one inherited file, so that a crash can be laid at that file's door.
struct ReadRequest {
  HeaderSource source;
  HeaderOptions options;

  void serialize(auto& archive) { archive(source, options); }
};

}  // namespace abibot
