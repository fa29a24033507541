#pragma once

#include "analyzers/crate/rust_declarations.hpp"

namespace abibot {

/// Files that mostly declare the same things are alternatives, of which the build takes one. Keeps the one whose name
/// has the highest version, and makes conditional what the others do not declare alike.
void choose_among_alternatives(RustDeclarations& rust);

}  // namespace abibot
