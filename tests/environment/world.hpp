#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "abibot/report.hpp"
#include "analyzers/base/system/files.hpp"
#include "bot/environment/environment.hpp"
#include "bot/environment/readers.hpp"
#include "bot/rules/scope.hpp"

namespace abibot {

/// Indexes whose wheels lie in memory. The one named `main` is the configured source.
class MemoryWheels : public WheelStore {
 public:
  struct Wheel {
    std::vector<std::string> requires_dist;
    FileTree members;
    /// What follows the version in the file's name.
    std::string ending = "-py3-none-any.whl";
    std::string index = "main";
    std::string uploaded;
  };

  void add(const std::string& name, const std::string& version, const Wheel& wheel);
  void add(const std::string& name, const std::string& version, std::vector<std::string> requires_dist = {});
  /// Every request to the index throws an Error of that kind.
  void fail(const std::string& index, Error::Kind kind) { failing_[index] = kind; }

  std::vector<ReleaseFile> files(const PackagePlace& place, const std::string& name) const override;
  std::vector<std::string> requires_dist(const ReleaseFile& wheel) const override { return open(wheel)->requires_dist; }
  std::shared_ptr<const Package> open(const ReleaseFile& wheel) const override { return packages_.at(wheel.address); }
  std::string binaries_digest(const ReleaseFile& wheel) const override { return digests_.at(wheel.address); }

 private:
  std::map<std::pair<std::string, std::string>, std::vector<ReleaseFile>> listed_;
  std::map<std::string, std::shared_ptr<const Package>> packages_;
  std::map<std::string, std::string> digests_;
  std::map<std::string, Error::Kind> failing_;
};

/// A `pip install` of requirements. One that starts with `-c ` is a constraint, `-o ` an override, and `-l ` a lock
/// entry.
Install pip(const std::vector<std::string>& requirements, const IndexOptions& index = {});
Install uv(const std::vector<std::string>& requirements, IndexOptions index = {});

/// A shared library that g++ built. `links` are further libraries, by their file names.
std::string compiled(const std::string& soname, const std::string& source, const FileTree& links = {});

using Action = decltype(Step::action);

/// Sources in memory, and a target on Python 3.12 to install them in.
struct World {
  World();

  /// acme 1.0 and 1.1 define `check(int)`, and 2.0 `check(unsigned)`. kernels 0.3 needs the first, and 0.4 the second.
  void add_acme();
  void add_extension(const std::string& name, const std::string& version, const std::string& parameter,
                     std::vector<std::string> requires_dist = {});

  /// Step N stands on line N of a Dockerfile.
  Environments run(const std::vector<Action>& steps) const;
  /// `name version` for each distribution of the environment that the target runs.
  std::vector<std::string> installs(const std::vector<Action>& steps) const;
  Report checked(const std::vector<Action>& steps) const;

  TemporaryFolder cache;
  Sources sources;
  std::shared_ptr<MemoryWheels> wheels = std::make_shared<MemoryWheels>();
  Readers readers{sources, wheels};
  Target target{.name = "app", .python = "3.12"};
  Runtime runtime;
};

std::vector<std::string> labels_of(const Environment& environment);
/// `severity rule subject` for each finding, and `kind subject` for each unchecked item.
std::vector<std::string> outline_of(const Report& report);

}  // namespace abibot
