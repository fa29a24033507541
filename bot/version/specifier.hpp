#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bot/version/python_version.hpp"

namespace abibot {

/// A PEP 440 version specifier, such as `>=2.9,!=2.9.1`. Without clauses it allows everything.
struct Specifier {
  struct Clause {
    /// `==`, `!=`, `<`, `<=`, `>`, `>=`, `~=` or `===`.
    std::string comparison;
    /// The operand as written.
    std::string text;
    /// Without the wildcard. Empty after `===`, which compares text.
    PythonVersion version;
    /// The operand ends in `.*`.
    bool wildcard = false;
  };
  std::vector<Clause> clauses;

  /// Whether every clause holds. A pre-release is judged like any version: whether to take one is the caller's choice.
  bool allows(const PythonVersion& version) const;
  /// Whether a clause asks for a pre-release, which lets an installer choose one.
  bool names_prerelease() const;
  /// The operand, as written, of an `==` without a wildcard or of an `===`.
  std::optional<std::string> exact() const;
};

/// Takes the text of any wheel pin: a bare version means `==`. Throws Error.
Specifier parse_specifier(std::string_view text);

/// Whether some version, released or not, meets both.
bool overlap(const Specifier& a, const Specifier& b);

}  // namespace abibot
