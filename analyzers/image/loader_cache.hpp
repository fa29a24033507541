#pragma once

#include <string>
#include <string_view>

namespace abibot {

/// A line `machine soname path` for each x86_64 and aarch64 entry of an ld.so.cache, in the loader's order. Entries
/// that need a particular processor are left out. Throws Error if the file is malformed.
std::string list_loader_cache(std::string_view bytes);

}  // namespace abibot
