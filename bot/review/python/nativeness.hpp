#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "abibot/target.hpp"
#include "bot/sources/python/python_source.hpp"

namespace abibot {

/// Whether a pin brings native code.
struct Nativeness {
  enum class Answer { native, pure, unknown };
  Answer answer = Answer::unknown;
  /// Why it is unknown.
  std::string reason;
};

/// Native if the pin is catalogued, or if its wheel holds ELF files, only leads to a wheel that does, or decides the
/// version of a native one that the target has. A catalogued pin costs nothing. Never throws.
Nativeness nativeness(const PythonSource& python, const Target& target, const Pin& pin);

/// The item for wheels, each named as code, whose nativeness is unknown for one reason.
Unchecked unknown_wheels(const std::vector<std::string>& names, const std::string& reason);

}  // namespace abibot
