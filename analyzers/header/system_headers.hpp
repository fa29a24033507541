#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/headers.hpp"

namespace abibot {

/// The folders of the C and C++ runtime's headers for one platform, in the order of the search.
struct SystemHeaders {
  std::string triple;
  std::vector<std::string> cxx;
  /// The compiler's own first.
  std::vector<std::string> c;
};

/// For cache keys: the reader's version, and whether the system's headers are the installation's own or the host's.
std::string header_reader_key();

/// Throws an Error that names the package to install if the platform's headers are absent.
SystemHeaders system_headers(std::string_view platform);

/// The folders on disk that Clang's child may read for these headers.
std::vector<std::string> readable_folders(const HeaderSource& source, const HeaderOptions& options);

/// Whether `#include <name>` means the runtime's header, even where a library has a file of that name.
bool is_runtime_header(const SystemHeaders& system, std::string_view name);

}  // namespace abibot
