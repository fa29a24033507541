#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

struct ConsumerRequest {
  std::string consumer;
  std::vector<std::string> providers;
  std::vector<std::string> built_with;
  /// The CUDA version to hold it to. Without an image, that version's libraries are taken as present.
  std::string cuda;
  /// In place of the configuration's.
  std::vector<std::string> gpus;
};

/// `abibot wheel`. Throws a usage Error as `open_arguments` does.
Report check_consumer(const Sources& sources, const ConsumerRequest& request);

}  // namespace abibot
