#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyzers/image/image_tree.hpp"

namespace abibot {

/// Where an image's Python is and where it imports from. Folders are resolved paths of the tree.
struct PythonLayout {
  /// Absolute; empty if the image has none.
  std::string program;
  /// Running `python3` starts it.
  bool is_default = false;
  /// Such as `3.12`.
  std::string version;
  /// The folders of `sys.path` that hold distributions, in order.
  std::vector<std::string> sites;
  /// The site-packages folders of other environments.
  std::vector<std::string> other_sites;
};

/// The environment of the `python3` on the PATH. If that has no distributions of its own, as when an entry point
/// activates another, it is the environment that has the most.
PythonLayout find_python(const ImageTree& tree, const std::map<std::string, std::string>& env);

/// The names of the .dist-info and .egg-info entries of a folder.
std::vector<std::string> distributions_in(const ImageTree& tree, const std::string& folder);

/// The absolute entries of a list with colons, normalised.
std::vector<std::string> absolute_folders(std::string_view list);
/// The same for a variable such as PATH.
std::vector<std::string> folders_of_variable(const std::map<std::string, std::string>& env, const std::string& name);

}  // namespace abibot
