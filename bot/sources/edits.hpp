#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abibot/file_tree.hpp"
#include "abibot/report.hpp"
#include "bot/sources/git.hpp"

namespace abibot {

/// The files that the edits change, with their new bytes. An edit's `before` is looked for on its line, from its column
/// on, and may reach into further lines. Nothing if it is not there, or if two different edits overlap.
std::optional<FileTree> edited_files(const GitRepository& repository, const std::string& commit,
                                     const std::vector<Suggestion>& edits);

}  // namespace abibot
