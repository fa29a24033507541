#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/report.hpp"
#include "bot/review/python/match.hpp"
#include "bot/sources/sources.hpp"

// The work of `abibot wheel`, `explain` and `match`. Each throws a usage Error as `open_inspection` does.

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

Report inspect_consumer(const Sources& sources, const ConsumerRequest& request);

MatchReport match_consumer(const Sources& sources, const std::string& consumer,
                           const std::vector<std::string>& providers, const ReleaseChoice& choice);

Report explain_with(const Sources& sources, std::string_view pasted, const std::vector<std::string>& providers);

}  // namespace abibot
