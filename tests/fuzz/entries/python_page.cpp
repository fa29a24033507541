#include "bot/sources/python/page.hpp"

namespace abibot {

void python_page_fuzz(std::string_view input) {
  releases_among(parse_page(input, "https://index.example/simple/acme/"), "acme", {});
}

}  // namespace abibot
