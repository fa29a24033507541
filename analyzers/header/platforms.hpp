#pragma once

#include <string_view>

// Signs that a header is for another system or processor. `platform` is as in HeaderOptions.

namespace abibot {

/// Whether only the compilers of other systems than Linux define the macro.
bool is_foreign_macro(std::string_view name);

/// Whether only another system or processor has the header that `#include <name>` means.
bool is_foreign_include(std::string_view name, std::string_view platform);

/// Whether a word of the path names another system or processor. That alone proves nothing: `window/` is no sign, but
/// `windows.h` may be about windows.
bool is_foreign_path(std::string_view path, std::string_view platform);

}  // namespace abibot
