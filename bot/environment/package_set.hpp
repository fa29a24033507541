#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "abibot/package.hpp"
#include "bot/environment/environment.hpp"

namespace abibot {

/// The wheels whose binaries are read side by side. Each takes a child process, and so memory.
inline constexpr std::size_t kMostBinaryReaders = 24;

/// The file names of the libraries that a package offers to others.
Names libraries_of(const Package& package);

/// Whether one of the package's binaries needs one of these libraries, and does not find it in the package itself.
/// One that cannot be read may.
bool needs_any(const Package& package, const Names& libraries);

/// The files of an environment's distributions, and who links whom. It must not outlive what it was made from.
class PackageSet {
 public:
  /// Reads each wheel's directory.
  PackageSet(const PythonSource& python, const Environment& environment);

  const Environment& environment() const { return environment_; }

  /// Null unless the distribution's files are known and may hold binaries. Its root is where it is installed.
  const Package* native(const std::string& name) const;
  /// The keys of those, the latest install first.
  const std::vector<std::string>& native_names() const { return order_; }

  /// Why a distribution's files are unknown or in doubt, which here covers a wheel that could not be opened.
  const std::map<std::string, Error>& problems() const { return problems_; }

  /// The distributions that need one of `provider`'s libraries. What it depends on is not read.
  Names users_of(const std::string& provider, const Names& libraries) const;
  /// The distributions with a library that the consumer needs.
  Names providers_of(const std::string& consumer) const;
  /// The distribution that should have the library, going by the catalogue or its files; empty if there is none.
  std::string owner_of(const std::string& soname) const;

 private:
  const Config& config_;
  const Environment& environment_;
  std::map<std::string, std::shared_ptr<const Package>> native_;
  std::vector<std::string> order_;
  /// The native distributions by the names of their libraries, up to `.so`.
  std::multimap<std::string, std::string, std::less<>> holders_;
  std::map<std::string, Error> problems_;
};

/// Whether the catalogue says that the distribution's library provides the soname.
bool is_catalogued_soname(const Config& config, const std::string& distribution, const std::string& soname);

}  // namespace abibot
