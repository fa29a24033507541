#pragma once

#include <string>
#include <vector>

#include "bot/formats/placed_text.hpp"
#include "bot/formats/reader.hpp"

namespace abibot {

struct DockerHereDocument {
  /// The word that ends it. For COPY it is also the name of the file.
  std::string name;
  /// The word is in quotes, so nothing in the text is expanded.
  bool quoted = false;
  PlacedText text;
};

struct DockerInstruction {
  /// In lower case.
  std::string keyword;
  /// What follows the keyword, with its continuation lines joined and without comments.
  PlacedText arguments;
  std::vector<DockerHereDocument> here_documents;
  /// ONBUILD stands before it, so it belongs to the stages that start from this one.
  bool deferred = false;
  /// It lies in a template's `{% if %}` or `{% for %}`.
  bool conditional = false;
};

struct DockerSyntax {
  std::vector<DockerInstruction> instructions;
  bool templated = false;
};

/// Splits a Dockerfile into instructions. Of a Jinja template, the statements and comments are dropped, and each
/// `{{ expression }}` becomes an unknown value.
DockerSyntax parse_dockerfile(const PinFile& file);

}  // namespace abibot
