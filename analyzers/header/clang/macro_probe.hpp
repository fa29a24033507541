#pragma once

#include <string>
#include <string_view>

#include "abibot/header_model.hpp"

namespace clang {
class ASTContext;
class Preprocessor;
}  // namespace clang

// Has Clang itself evaluate the macros of the HeaderFiles: after the last header, each one that may be an expression
// initialises a variable. Errors in those declarations are not reported.

namespace abibot {

/// Ends the main file.
inline constexpr std::string_view kProbePragma = "#pragma abibot_probe\n";

/// Teaches the preprocessor that pragma.
void add_macro_probe(clang::Preprocessor& preprocessor);

/// The macros that stand for a number or a string, each with its value: an integer in decimal, a string in quotes.
ByName<std::string> probed_macros(const clang::ASTContext& context);

}  // namespace abibot
