#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "abibot/package.hpp"

namespace abibot {

/// Picks, by their paths alone, the few of a package's thousands of headers that may declare a name.
class HeaderChoice {
 public:
  /// `names` are the namespaces, classes and name. Gives paths that `read` will use, the likeliest first.
  std::vector<std::string> choose(const Package& package, const std::vector<std::string>& names);
  /// What was chosen, as far as it can be read.
  FileTree read() const;

 private:
  struct Listing {
    std::vector<std::string> paths;
    /// Each path in lower case, without underscores and between slashes.
    std::vector<std::string> folded;
    std::set<std::string> chosen;
  };

  std::map<const Package*, Listing> listings_;
};

}  // namespace abibot
