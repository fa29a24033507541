#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abibot/file_tree.hpp"
#include "analyzers/symbol/signature.hpp"

namespace abibot {

struct HeaderDeclaration {
  std::string header;
  /// One for each parameter; empty where it has no name, or where equally good declarations disagree.
  std::vector<std::string> parameter_names;
  /// The header also holds its body.
  bool defined = false;
};

/// Looks a function up in the text of the headers at `paths`, by its scope, name and parameters. It runs no
/// preprocessor and knows no aliases, so it costs milliseconds and needs no include path; what a macro declares is not
/// found.
std::optional<HeaderDeclaration> find_declaration(const Signature& function, const FileTree& headers,
                                                  const std::vector<std::string>& paths);

}  // namespace abibot
