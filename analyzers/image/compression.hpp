#pragma once

#include <string>
#include <string_view>

#include "abibot/bytes.hpp"

namespace abibot {

/// The stream with its gzip or zstd compression undone, going by its first bytes, since media types are often wrong.
/// The result fills each buffer unless the stream ends, and throws Error if the stream is corrupt or cut short.
Reader decompressing(Reader stream);

/// Quick compression for the facts that abibot keeps.
std::string compress_facts(std::string_view bytes);
std::string expand_facts(std::string_view compressed);

}  // namespace abibot
