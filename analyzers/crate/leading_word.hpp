#pragma once

#include <string_view>

namespace abibot {

/// The word that a library's names start with: `acme` of `acme_open`, `acmeOpen`, `acme.h` and `_ZN4acme4openEv`.
std::string_view leading_word(std::string_view name);

}  // namespace abibot
