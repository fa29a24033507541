#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "abibot/package.hpp"
#include "analyzers/wheel/check.hpp"
#include "bot/review/python/environment.hpp"

namespace abibot {

using Names = std::set<std::string>;

/// The file names of the libraries that a package offers to others.
Names libraries_of(const Package& package);

/// Whether one of the package's binaries needs one of these libraries, and does not find it in the package itself.
/// One that cannot be read may.
bool needs_any(const Package& package, const Names& libraries);

/// The files of an environment. It must not outlive what it was made from.
class Site {
 public:
  /// Reads each wheel's directory.
  Site(const PythonSource& python, const Environment& environment);

  const PythonSource& python() const { return python_; }
  const Environment& environment() const { return environment_; }
  /// Null unless the distribution's files are known and some are named like binaries.
  const Package* native(const std::string& name) const;
  /// The distributions that have a `problem`, which now covers a wheel that could not be opened.
  const std::map<std::string, Installed>& unread() const { return unread_; }

  /// What the distributions require, directly or not.
  Names dependencies_of(const Names& names) const;
  /// The distributions that need one of `provider`'s libraries. What it depends on is not read.
  Names users_of(const std::string& provider, const Names& libraries) const;
  /// The distributions with a library that the consumer needs.
  Names providers_of(const std::string& consumer) const;
  /// The distribution that should have the library, going by the catalogue or its files; empty if there is none.
  std::string owner_of(const std::string& soname) const;

  /// Loads the consumers' binaries. What an unread wheel or image may supply is unchecked, and no finding.
  Report load(const Names& consumers, const CheckOptions& options = {}) const;
  /// `layout-mismatch` between the two, if one links the other.
  Report compare_layouts(const std::string& consumer, const std::string& provider) const;

 private:
  /// Who may hold what the finding misses; empty if the finding stands.
  std::string possible_supplier(const Finding& finding, const std::vector<Finding>& all) const;

  const PythonSource& python_;
  const Environment& environment_;
  std::map<std::string, std::shared_ptr<const Package>> native_;
  /// The native distributions by the names of their libraries, up to `.so`.
  std::multimap<std::string, std::string, std::less<>> holders_;
  std::map<std::string, Installed> unread_;
};

}  // namespace abibot
