#include "bot/config/encoding.hpp"

#include <cstdint>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// iconv loads its converters from files, and the parsing child can open none.
std::string from_utf16(std::string_view bytes) {
  const std::size_t high = bytes.starts_with('\xFE') ? 0 : 1;
  const auto unit = [&](std::size_t at) -> std::uint32_t {
    if (at + 1 >= bytes.size()) throw Error("it starts as UTF-16 but is damaged; save it as UTF-8");
    return static_cast<unsigned char>(bytes[at + high]) << 8 | static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  for (std::size_t at = 2; at < bytes.size(); at += 2) {
    std::uint32_t letter = unit(at);
    if (letter >> 10 == 0x36 && unit(at + 2) >> 10 == 0x37) letter = 0x10000 + ((letter & 0x3FF) << 10 | (unit(at += 2) & 0x3FF));
    if (letter >> 11 == 0x1B) throw Error("it starts as UTF-16 but is damaged; save it as UTF-8");
    int more = letter < 0x80 ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
    text += static_cast<char>((more == 0 ? 0 : 0xFF80 >> more) | letter >> (6 * more));
    while (more-- > 0) text += static_cast<char>(0x80 | (letter >> (6 * more) & 0x3F));
  }
  return text;
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  std::string text = wide ? from_utf16(bytes) : std::string(without_bom(bytes));
  if (text.find('\0') != std::string::npos) throw Error("it holds NUL bytes; save it as UTF-8 text");
  for (auto at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

}  // namespace abibot
