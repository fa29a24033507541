#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "abibot/header_model.hpp"

namespace abibot {

/// How much of a type a binary has compiled in, from the most to the least.
enum class Grip {
  /// It provides the storage, which the library then reads or writes.
  owned,
  /// It hands over a pointer to storage that the library made, or that says its own size.
  borrowed,
  /// It may only follow a pointer to it.
  seen,
};

/// The closest way from a binary's imports to one type.
struct Reach {
  Grip grip = Grip::seen;
  /// The import that it starts from.
  std::string symbol;
  /// The type before this one on the way; empty if the import's own signature names this one.
  std::string holder;
  /// The holder's field or base, or the place in the signature, as report prose.
  std::string step;
  /// An imported function takes or returns it by value.
  bool passed = false;
  /// The binary has a vtable of its own for it: a copy, or that of a derived class, which imports its type information.
  bool extended = false;
};

struct Reached {
  /// By the name of a record or enum.
  std::map<std::string, Reach> types;
  /// The name of each import that the headers declare.
  std::map<std::string, std::string> declared;
};

/// Follows the types of the imports through bases, members, pointers and the standard library's templates.
Reached reach_types(const std::vector<std::string>& imports, const HeaderModel& model);

}  // namespace abibot
