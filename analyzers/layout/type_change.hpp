#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abibot/header_model.hpp"

namespace abibot {

/// The headers that a binary was built with, and those of the library that it runs on.
struct ModelPair {
  const HeaderModel& built;
  const HeaderModel& running;
};

/// How one record or enum differs, as far as compiled code can tell.
struct TypeChange {
  /// Its size or alignment differs, so that whoever provides its storage provides the wrong amount.
  bool resized = false;
  /// A field or base is at another offset, has another width or is gone.
  bool moved = false;
  /// As `moved`, for a field that a program may name.
  bool public_moved = false;
  /// A new field lies in what was padding, and no constructor in the library gives it a value.
  bool padding_filled = false;
  /// By value it is passed in another way: in registers, on the stack or by address.
  bool passing = false;
  /// A virtual function is in another slot or is gone.
  bool slots_moved = false;
  /// There are further virtual functions, which a class that derives from it lacks.
  bool slots_added = false;
  /// An enumerator has another value, or a field of the same width another meaning.
  bool reinterpreted = false;
  /// A member that holds a function has another signature.
  bool callback_changed = false;
  /// A function of the old signature then looks for an argument, or leaves its result, in the wrong place.
  bool arguments_moved = false;
  /// The changed type that it holds by value, if its own declaration is as it was.
  std::string follows;
  /// Report prose: how its size changed, what was declared otherwise, and then what moved for it.
  std::vector<std::string> lines;
};

/// Nothing if either side lacks the type, or if no compiled code could tell the difference.
std::optional<TypeChange> type_change(const ModelPair& models, const std::string& name);

}  // namespace abibot
