#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/report.hpp"
#include "bot/pins/pin_files.hpp"

namespace abibot {

/// The pins of a file and of all that it includes, each with the index options that an installer would have in force.
std::vector<Pin> pins_with_includes(const PinFiles& files, const std::string& path);

/// The repository's Python projects and the uv.lock files that cover them.
class PythonProjects {
 public:
  /// The files must outlive it.
  explicit PythonProjects(const PinFiles& files);

  /// What installing the project with these extras asks for, and the lock entries that agree with that.
  std::vector<Pin> pins(const std::string& path, const std::vector<const Section*>& extras) const;

  /// Whether a project of the repository has this name, so that the package is built here and not fetched.
  bool is_own(const std::string& name) const { return names_.contains(name); }

  /// `lock-mismatch` for each package on which a lock file disagrees with a project, without targets.
  std::vector<Finding> check_locks() const;

 private:
  struct Lock {
    std::string path;
    const FilePins* file = nullptr;
    /// Null if the lock file does not list the project.
    const LockedProject* project = nullptr;
  };

  const PinFiles& files_;
  std::set<std::string> names_;
  /// By the project's folder.
  std::map<std::string, Lock, std::less<>> locks_;
};

}  // namespace abibot
