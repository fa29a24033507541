#pragma once

#include <string>
#include <string_view>

namespace abibot {

/// A text file's bytes as UTF-8 without a byte order mark. UTF-16, which Windows tools write, is known by its mark. A
/// line that ends in a lone CR gets an LF in its place. Throws Error if the bytes are no text.
std::string decode_text(std::string_view bytes);

}  // namespace abibot
