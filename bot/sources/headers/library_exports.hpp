#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "abibot/elf.hpp"
#include "abibot/header_changes.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {

inline constexpr std::size_t kPrefixLibraryLimit = 1000;

/// What the shared libraries of a prefix define, read in a child process. Empty if it has none for the platform, or has
/// the link to one without the library, as a package for developers does. Throws Error if a library cannot be read or
/// there are more than `kPrefixLibraryLimit`.
ByName<Export> library_exports(const std::filesystem::path& prefix, const std::string& platform);

void add_exports(const ElfFacts& facts, ByName<Export>& exports);

/// The task of the parsing child.
std::string serve_exports(const TaskInput& input);

}  // namespace abibot
