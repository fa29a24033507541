#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "abibot/file_tree.hpp"
#include "abibot/location.hpp"

namespace abibot {

/// A function or variable of an `extern "C"` block.
struct ForeignItem {
  /// Its `link_name`, else its name.
  std::string symbol;
  Location location;
  /// Nothing for a variable or a variadic function.
  std::optional<std::size_t> parameters;
  /// A Cargo feature or another setting decides whether it is compiled.
  bool conditional = false;

  void serialize(auto& archive) { archive(symbol, location, parameters, conditional); }
};

/// A `#[repr(C)]` struct or union whose fields are spelled out.
struct RustRecord {
  std::string name;
  Location location;
  std::vector<std::string> fields;
  bool conditional = false;

  void serialize(auto& archive) { archive(name, location, fields, conditional); }
};

/// What a crate's Rust code restates of a C interface.
struct RustDeclarations {
  std::vector<ForeignItem> items;
  std::vector<RustRecord> records;
  /// Its constants and enums.
  std::set<std::string> constants;

  void serialize(auto& archive) { archive(items, records, constants); }
};

/// Reads the given `.rs` files, less the code for tests and for other systems than Linux. Of files that are
/// generated for several releases of a library, only the newest counts.
RustDeclarations read_rust_declarations(const FileTree& crate, const std::vector<std::string>& paths);

}  // namespace abibot
