#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/package.hpp"
#include "abibot/report.hpp"
#include "analyzers/wheel/system.hpp"

// Packages that lie unpacked on this machine. Reading their dynamic tables costs no more than a cache would.

namespace abibot {

/// Gives a Package, of which the plain values are set, its means to read from the disk. `include` may be empty.
/// With `sandboxed` it parses in the calling process.
Package connect_to_disk(Package package, const std::string& include, bool sandboxed = false);

/// `check_packages` in one child, which spares sending it the facts. Every package has to be on the disk.
Report check_on_disk(const std::vector<Package>& consumers, const std::vector<Package>& providers, const System& system,
                     bool all_rules);

/// The two tasks of the parsing child.
std::string serve_elf_files(std::string_view request);
std::string serve_disk_check(std::string_view request);

}  // namespace abibot
