#pragma once

#include <string>
#include <vector>

#include "bot/pins/placed_text.hpp"
#include "bot/pins/reader.hpp"

namespace abibot {

struct DockerInstruction {
  /// In lower case.
  std::string keyword;
  /// What follows the keyword, with its continuation lines joined and without comments.
  PlacedText arguments;
  /// The text of its first here-document.
  PlacedText here_document;
  /// It lies in a template's `{% if %}` or `{% for %}`.
  bool conditional = false;
};

struct DockerSyntax {
  std::vector<DockerInstruction> instructions;
  bool templated = false;
};

/// Splits a Dockerfile into instructions. Of a Jinja template, the statements and comments are dropped, and each
/// `{{ expression }}` becomes a variable that nothing sets.
DockerSyntax parse_dockerfile(const PinFile& file);

}  // namespace abibot
