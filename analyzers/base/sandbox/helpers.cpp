#include "analyzers/base/sandbox/helpers.hpp"

#include <cstdlib>

#include <fmt/format.h>
#include <unistd.h>

#include "abibot/error.hpp"

namespace abibot {

/// Defined in cmake/helper_folder.cpp.
const char* installed_helper_folder();

std::filesystem::path helper_program(const std::string& name) {
  std::error_code unknown;
  const auto own = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
  const char* chosen = std::getenv("ABIBOT_LIBEXEC");
  for (const std::filesystem::path& folder :
       {chosen != nullptr ? std::filesystem::path(chosen) : own, own.parent_path() / "libexec/abibot",
        std::filesystem::path(installed_helper_folder())}) {
    if (access((folder / name).c_str(), X_OK) == 0) return folder / name;
  }
  throw Error(fmt::format("cannot find the program {} beside abibot or in {}; set ABIBOT_LIBEXEC to its folder", name,
                          installed_helper_folder()),
              Error::Kind::unavailable);
}

}  // namespace abibot
