#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bot/builds/stated/value.hpp"

// The syntax of HCL, the language of bake files, in its native and its JSON form.

namespace abibot::stated {

struct HclExpression {
  enum class Kind : std::uint8_t {
    literal,   ///< `value`.
    variable,  ///< `name`.
    text,      ///< A template: the operands, one after another.
    list,
    object,     ///< Keys and values in turn.
    member,     ///< The owner and the key or index.
    call,       ///< `name` and its arguments; `spread` if the last is followed by `...`.
    operation,  ///< The sign in `name`, and one or two operands.
    choice,     ///< The condition and both results.
    loop,       ///< Over the first operand: a condition, a value, and for an object a key. Binds `key_name` and `name`.
  };

  Kind kind = Kind::literal;
  Value value;
  std::string name;
  std::string key_name;
  bool spread = false;
  std::vector<HclExpression> operands;
};

struct HclAttribute {
  std::string name;
  HclExpression value;
};

/// A file is a block without a type.
struct HclBlock {
  std::string type;
  std::string label;
  Location location;
  std::vector<HclAttribute> attributes;
  std::vector<HclBlock> blocks;

  const HclExpression* find(std::string_view name) const;
};

/// Both throw Error.
HclBlock parse_hcl(const PlacedText& source);
/// A text of the JSON form, which may hold `${...}`.
HclExpression parse_hcl_template(const PlacedText& source);

}  // namespace abibot::stated
