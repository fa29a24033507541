#include "bot/config/encoding.hpp"

#include <codecvt>
#include <locale>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// iconv loads its converters from files, and the parsing child can open none.
template <std::codecvt_mode Order>
std::string from_utf16(std::string_view bytes) {
  std::wstring_convert<std::codecvt_utf16<char32_t, 0x10FFFF, Order>, char32_t> decoder("", U"?");
  const std::u32string letters = decoder.from_bytes(std::string(bytes));
  if (decoder.converted() != bytes.size()) throw Error("it starts as UTF-16 but is damaged; save it as UTF-8");
  return std::wstring_convert<std::codecvt_utf8<char32_t>, char32_t>().to_bytes(letters);
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  std::string text = bytes.starts_with("\xFF\xFE")   ? from_utf16<std::little_endian>(bytes.substr(2))
                     : bytes.starts_with("\xFE\xFF") ? from_utf16<std::codecvt_mode{}>(bytes.substr(2))
                                                     : std::string(without_bom(bytes));
  if (text.find('\0') != std::string::npos) throw Error("it holds NUL bytes; save it as UTF-8 text");
  for (auto at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

}  // namespace abibot
