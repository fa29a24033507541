#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/wheel/file_space.hpp"

// Which files glibc's loader maps for one binary.

namespace abibot {

/// What became of one DT_NEEDED entry.
struct Dependency {
  enum class State {
    found,
    /// No search path leads to `binary`, but Python code loads it first, and the loader then matches its soname.
    preloaded,
    /// The same, except that nothing shows that `binary` does get loaded.
    doubtful,
    /// A system or CUDA library that is taken as present.
    assumed,
    missing,
    /// The search ends at `binary`, which could not be read.
    unreadable,
  };

  std::string_view name;
  State state = State::missing;
  Binary* binary = nullptr;

  bool mapped() const { return state == State::found || state == State::preloaded || state == State::doubtful; }
};

struct Loaded {
  Binary* binary = nullptr;
  /// What `$ORIGIN` means: the folder in which it was found, whether or not that held a link.
  Folder origin;
  /// The entry that brought it in, and whose RPATH it inherits.
  std::optional<std::size_t> loader;
  std::vector<Dependency> dependencies;

  const ElfFacts& facts() const { return *binary->facts(); }
  const Dependency* dependency(std::string_view name) const;
};

/// Breadth first, which is also the order in which symbols are looked up.
using LinkMap = std::vector<Loaded>;

/// The libraries that a process has loaded already. Either function may be null.
struct Preloaded {
  /// Asked before the search: null, or a file that wins over any path.
  std::function<Binary*(std::string_view name)> certain;
  /// Asked when the search fails.
  std::function<Dependency(std::string_view name)> possible;
};

/// `root` has to be read, and to be a library or a program.
LinkMap load_binary(FileSpace& space, Binary& root, const Preloaded& preloaded = {});

/// Every file that the search for `name` passes on behalf of `map[requester]`, in order and each once. With an empty
/// map it is the search of a program that has no path of its own.
std::vector<FileSpace::Named> copies_on_path(FileSpace& space, const LinkMap& map, std::size_t requester,
                                             std::string_view name);

}  // namespace abibot
