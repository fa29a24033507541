#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "abibot/file_tree.hpp"
#include "abibot/location.hpp"
#include "analyzers/crate/rust_cfg.hpp"
#include "analyzers/crate/rust_type.hpp"

namespace abibot {

/// What every restated declaration has.
struct Restated {
  /// Of a function or variable, its `link_name` if it has one.
  std::string name;
  Location location;
  Compiled compiled = Compiled::always;
  /// Equal for declarations that stand under the same `probed` conditions.
  std::size_t condition = 0;

  void serialize(auto& archive) { archive(name, location, compiled, condition); }
};

/// A function or variable of an `extern "C"` block, or a function that the crate looks up by its name.
struct ForeignItem : Restated {
  RustType type;
  bool is_function = false;

  /// Nothing for a variable or a variadic function.
  std::optional<std::size_t> parameters() const {
    return is_function && !type.is_variadic ? std::optional(type.parts.size() - 1) : std::nullopt;
  }
  void serialize(auto& archive) {
    Restated::serialize(archive);
    archive(type, is_function);
  }
};

/// A `#[repr(C)]` struct whose fields are spelled out, up to the first that only some builds have. A union has none.
struct RustRecord : Restated {
  std::vector<std::string> fields;
  std::vector<RustType> types;

  void serialize(auto& archive) {
    Restated::serialize(archive);
    archive(fields, types);
  }
};

/// A constant such as `ACME_API_VERSION`, by which the crate asks the library for an edition of its interface.
struct InterfaceVersion : Restated {
  std::uint64_t value = 0;

  void serialize(auto& archive) {
    Restated::serialize(archive);
    archive(value);
  }
};

/// What a crate's Rust code restates of a C interface.
struct RustDeclarations {
  std::vector<ForeignItem> items;
  std::vector<RustRecord> records;
  std::vector<InterfaceVersion> versions;
  /// Its constants and enums.
  std::set<std::string> constants;
  /// What its aliases stand for, and its enums are held in. A name with several meanings has an unknown type.
  std::map<std::string, RustType, std::less<>> aliases;
  /// The files that this build leaves out.
  std::set<std::string> unused_files;

  void serialize(auto& archive) { archive(items, records, versions, constants, aliases, unused_files); }
};

/// Reads the given `.rs` files, less the code for tests, for other systems than Linux and for features that are off. Of
/// files that are generated for several releases of a library, only the newest counts.
RustDeclarations read_rust_declarations(const FileTree& crate, const std::vector<std::string>& paths,
                                        const Configuration& configuration = {});

}  // namespace abibot
