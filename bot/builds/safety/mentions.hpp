#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bot/config/config.hpp"

namespace abibot {

/// A native name with a version, ref or URL, found in a line without knowing the file's grammar.
struct Mention {
  /// As written: a package, a variable, an image's repository or a URL.
  std::string name;
  std::string value;
  int line = 0;

  void serialize(auto& archive) { archive(name, value, line); }
};

/// The catalogue's names of libraries, wheels, crates and variables, each as its words between single spaces.
std::vector<std::string> native_names(const Config& config);

/// Comments, prose, and the groups for development, tests and docs hold none.
std::vector<Mention> find_mentions(std::string_view text, const std::vector<std::string>& names);

/// `find_mentions` in the parsing child: the encoded names and files' bytes to each file's mentions.
std::string answer_mentions(std::string_view request);

}  // namespace abibot
