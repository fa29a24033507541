#pragma once

#include <string>
#include <vector>

#include "abibot/pin.hpp"
#include "bot/config/config.hpp"

namespace abibot {

/// One source of Python packages.
struct PackagePlace {
  enum class Kind {
    index,       ///< A simple index, with a page for each project.
    links,       ///< One page with the files of any project, or a list of GitHub releases.
    configured,  ///< Either of those, or a folder.
  };

  std::string address;
  Kind kind = Kind::configured;
};

/// Where an installer looks for one project.
struct PackagePlaces {
  /// Pages of links, which are always read.
  std::vector<PackagePlace> links;
  /// In the installer's order of priority. The configured sources together stand for one index, the default.
  std::vector<std::vector<PackagePlace>> indexes;
};

PackagePlaces places_for(const Config& config, const IndexOptions& options, const std::string& name);

}  // namespace abibot
