#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/error.hpp"

namespace abibot {

/// A fault at a line of the file that is being read. The message is the cause alone: whoever knows the file adds it.
class LineError : public Error {
 public:
  LineError(int line, const std::string& cause, Kind kind = Kind::input) : Error(cause, kind), line_(line) {}
  int line() const { return line_; }

 private:
  int line_;
};

/// A YAML or TOML document as a plain tree. Scalars stay text: `24.10` is not 24.1.
struct DataNode {
  enum class Kind : std::uint8_t { nothing, text, list, map };

  Kind kind = Kind::nothing;
  std::string text;
  /// Where a text's first byte is written, past any anchor, tag or quote; for an alias, that is at its anchor.
  int line = 0;
  int column = 0;
  /// A list's items or a map's values.
  std::vector<DataNode> children;

  /// For a value of a map: its key, which is empty if it is no text.
  std::string key;
  int key_line = 0;
  /// The line of an earlier entry with the same key, which this one replaced; else 0.
  int replaced_line = 0;
  /// It has a YAML anchor.
  bool anchored = false;

  explicit operator bool() const { return kind != Kind::nothing; }
  /// A map's value, or a node of the kind `nothing`, so that look-ups can be chained.
  const DataNode& operator[](std::string_view name) const;
  /// The children of a list, of a map, and the text of a scalar. Each is empty for `nothing`, and throws LineError for
  /// any other kind.
  const std::vector<DataNode>& items() const;
  const std::vector<DataNode>& entries() const;
  const std::string& scalar() const;

  void serialize(auto& archive) { archive(kind, text, line, column, children, key, key_line, replaced_line, anchored); }
};

}  // namespace abibot
