#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/report.hpp"
#include "analyzers/wheel/file_space.hpp"

// Why a library or a version node is not there, and what to do about it.

namespace abibot {

/// The files named `soname` that are for that machine, wherever they lie. An empty machine accepts any.
std::vector<FileSpace::Named> copies_anywhere(FileSpace& space, std::string_view soname, std::string_view machine);

/// Sets `library`, `fix` and `related`, and returns a sentence on where it is or what is there instead.
std::string describe_missing_library(FileSpace& space, std::string_view soname, std::string_view machine,
                                     Finding& finding);

/// Sets `library`, `version` and `fix`, and returns a sentence on what `library`, if it is known, has instead.
std::string describe_missing_version(std::string_view soname, std::string_view node, const Binary* library,
                                     Finding& finding);

/// Adds a package to `related`, unless it is the subject or has no name.
void relate(Finding& finding, const Package& package);

}  // namespace abibot
