#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "abibot/report.hpp"

namespace abibot {

/// The edit that gives a TOML lock file its earlier text again. That is exact, since the file's own tool wrote it, and
/// is offered only if the two texts differ in nothing but the entry of `name`, which had `version`.
std::optional<Suggestion> restored_lock_entry(const std::string& file, std::string_view earlier, std::string_view now,
                                              const std::string& name, const std::string& version);

}  // namespace abibot
