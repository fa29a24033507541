#pragma once

#include <set>
#include <string>

#include "analyzers/crate/native_files.hpp"
#include "analyzers/header/header_files.hpp"

namespace abibot {

/// What a crate carries of a library. Paths are the crate's.
struct SdkCopies {
  /// Copies of the SDK's public headers.
  std::set<std::string> headers;
  /// The folder that holds the library's own sources; empty if the crate has only headers.
  std::string bundle;
};

SdkCopies find_sdk_copies(const FileTree& crate, const NativeFiles& native, const HeaderFiles& sdk);

}  // namespace abibot
