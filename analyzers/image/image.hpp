#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "abibot/package.hpp"
#include "abibot/report.hpp"
#include "analyzers/wheel/system.hpp"

namespace abibot {

/// What a container image holds, as its `python3` and its dynamic loader see it. A version that it lacks is empty.
struct Image {
  /// What the reference stood for when it was read: the digest of its index, or else of its manifest.
  std::string digest;
  /// The registry was not asked, so the tag may have moved since.
  bool offline = false;
  std::map<std::string, std::string> env;

  /// Such as `3.12`, `12.9`, `2.39` and `GLIBCXX_3.4.33`.
  std::string python;
  std::string cuda;
  std::string glibc;
  std::string libstdcxx;
  /// What starts that Python: `python3` if the PATH leads to it, else its path. Empty if there is none.
  std::string interpreter;
  /// The folder above that Python's `bin`, and the same if it is a virtual or conda environment.
  std::string python_home;
  std::string prefix;
  /// The installers' configuration files, constraints files and os-release, by absolute path.
  std::map<std::string, std::string> settings;

  /// The Python distributions, in the order of their names. Of two with one name, the one that an import finds.
  std::vector<Package> packages;
  /// The distributions that one of `packages` hides, or that lie in another Python environment.
  std::vector<Package> hidden;
  /// Its tree holds every library and link that belongs to none of `packages`. The catalogue and GPUs are left empty.
  System system;
  /// Lists the headers, pkg-config and CMake files that belong to no distribution.
  std::function<Package()> development_files;
  /// The folders of ld.so.conf, whether or not ldconfig has been run on them.
  std::vector<std::string> configured_folders;
  /// The files of these that could not be understood.
  std::vector<Unchecked> problems;

  /// Null if it has no such distribution.
  const Package* find(const std::string& name) const;
  /// Where pip puts a wheel for that Python version: beside most of what the image has for it, the system's own
  /// packages aside. Without any, where a Python at that place, or else the distribution's, would put it.
  std::string site_folder(const std::string& version) const;
};

/// One sentence for a report, with the digest and the versions.
std::string describe_image(const std::string& reference, const Image& image);

}  // namespace abibot
