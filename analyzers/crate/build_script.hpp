#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace abibot {

/// What the text of a build script gives away of how it calls the compiler.
struct BuildScript {
  /// Every string in it. Those that name a file or folder of the crate are its sources and include folders.
  std::vector<std::string> strings;
  /// `NAME` or `NAME=VALUE`, for the macros that it defines outside any `if` or `match`.
  std::vector<std::string> defines;
  /// The first of each that it names; empty if there is none.
  std::string c_standard;
  std::string cpp_standard;
};

BuildScript read_build_script(std::string_view source);

}  // namespace abibot
