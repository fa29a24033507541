#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/crate/rust_tokens.hpp"

namespace abibot {

/// A type as Rust code writes it.
struct RustType {
  enum class Kind { unknown, unit, named, pointer, reference, array, slice, function };

  Kind kind = Kind::unknown;
  /// The last word of a path, or an array's length if that is one word.
  std::string name;
  bool is_mutable = false;
  bool is_variadic = false;
  /// A path's arguments, what is pointed to, an element, or a function's result and then its parameters.
  std::vector<RustType> parts;

  bool operator==(const RustType&) const = default;
  void serialize(auto& archive) { archive(kind, name, is_mutable, is_variadic, parts); }
};

/// The type that the tokens start with.
RustType read_type(RustTokens tokens);

/// The function whose parameter list the tokens start with. `&self` is a reference to `Self`.
RustType read_signature(RustTokens tokens);

/// `#[…] pub name: Type`, taken apart.
struct RustMember {
  std::string_view name;
  RustTokens type;
  /// What stands inside each `#[…]`.
  std::vector<RustTokens> attributes;
};

/// The name is empty, and `type` has all the rest, if there is no colon.
RustMember read_member(RustTokens piece);

/// Much as it was written, without the paths.
std::string to_string(const RustType& type);

}  // namespace abibot
