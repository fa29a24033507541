#include "bot/render/markup.hpp"

#include <algorithm>
#include <cstdlib>

namespace abibot {

void markup_fuzz(std::string_view input) {
  const auto line = markdown(input);
  if (std::ranges::count(line, '\n') > 0 || std::ranges::count(line, '`') % 2 != 0) std::abort();
  markdown_fold(input, markdown_block(input));
}

}  // namespace abibot
