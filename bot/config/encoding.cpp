#include "bot/config/encoding.hpp"

#include <cstdint>

#include <iconv.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

std::string from_utf16(std::string bytes) {
  std::string text(bytes.size() * 2, '\0');
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw Error("this system cannot read UTF-16; save it as UTF-8");
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  if (unread > 0) throw Error("it starts as UTF-16 but is damaged; save it as UTF-8");
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  std::string text = wide ? from_utf16(std::string(bytes)) : std::string(without_bom(bytes));
  if (text.find('\0') != std::string::npos) throw Error("it holds NUL bytes; save it as UTF-8 text");
  for (auto at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

}  // namespace abibot
