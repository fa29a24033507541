#pragma once

#include <array>
#include <climits>

namespace abibot {

/// A system call on a path, which a child asks its parent to make. The reply is an `errno`, with a descriptor if a file
/// was opened.
struct FileCall {
  enum class Kind { open, make_folder, remove_file, remove_folder, rename };

  Kind kind = Kind::open;
  int flags = 0;
  unsigned mode = 0;
  std::array<char, PATH_MAX> path{};
  /// The new name, for `rename`.
  std::array<char, PATH_MAX> target{};
};

}  // namespace abibot
