#pragma once

#include <map>
#include <string>
#include <vector>

#include "bot/config/data_node.hpp"
#include "bot/formats/reader.hpp"

namespace abibot {

/// Poetry, Pipenv and pixi write a requirement as `name = "constraint"` or `name = {version = …, git = …}`.
struct DependencyTable {
  const std::string& file;
  /// The addresses of the indexes that `source` or `index` may name.
  std::map<std::string, std::string> indexes;

  /// One pin for each alternative of the entry. Throws Error.
  std::vector<Pin> pins_of(const DataNode& entry) const;
  /// The pins of all entries but Python's own. A malformed entry becomes a problem of `result`.
  std::vector<Pin> pins_in(const DataNode& table, FilePins& result) const;
};

/// A constraint of Poetry's as a PEP 440 specifier or a bare version. Of alternatives the last is taken, which is the
/// one that a resolver prefers where they ascend.
std::string specifier_of_constraint(std::string_view constraint);

/// Empty for PyPI, for which the configured sources stand in.
std::string unless_default_index(const std::string& url);

/// Adds what `tool.poetry` and `tool.pdm` of a pyproject.toml say.
void add_poetry_tables(FilePins& result, const DataNode& root, const std::string& file);
void add_pdm_sources(FilePins& result, const DataNode& root, const std::string& file);

}  // namespace abibot
