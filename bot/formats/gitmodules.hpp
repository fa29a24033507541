#pragma once

#include <string>
#include <vector>

#include "bot/formats/files.hpp"

namespace abibot {

struct Submodule {
  std::string path;
  std::string url;
  std::string commit;
  /// The line of .gitmodules that has its address. No edit there moves the commit.
  Location location;
};

/// The submodules of the commit that .gitmodules gives an address; none if that cannot be read.
std::vector<Submodule> read_submodules(const Files& files);

}  // namespace abibot
