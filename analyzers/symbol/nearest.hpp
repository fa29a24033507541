#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "abibot/file_tree.hpp"
#include "abibot/report.hpp"

namespace abibot {

struct SymbolQuestion {
  /// As an ELF file has it, or with `demangled` as a linker prints it.
  std::string symbol;
  bool demangled = false;
  /// Indexes into `SymbolQuestions::provided`.
  std::vector<std::size_t> candidates;
  /// The headers that may declare it.
  std::vector<std::string> headers;

  void serialize(auto& archive) { archive(symbol, demangled, candidates, headers); }
};

struct SymbolQuestions {
  std::vector<SymbolQuestion> questions;
  std::vector<std::string> provided;
  FileTree headers;

  void serialize(auto& archive) { archive(questions, provided, headers); }
};

struct SymbolAnswer {
  /// The qualified name, and the same with parameters. Both are empty if the symbol cannot be demangled.
  std::string entity;
  std::string text;
  /// An index into `SymbolQuestions::provided`, if a candidate is near.
  std::optional<std::size_t> nearest;
  std::string nearest_text;
  std::vector<Difference> differences;
  /// The header that declares the nearest symbol, or if none is near, the needed one.
  std::string header;
  bool defined_in_header = false;

  void serialize(auto& archive) {
    archive(entity, text, nearest, nearest_text, differences, header, defined_in_header);
  }
};

/// One answer for each question. It demangles in the calling process, so call it from a sandboxed task.
std::vector<SymbolAnswer> find_nearest(const SymbolQuestions& asked);

}  // namespace abibot
