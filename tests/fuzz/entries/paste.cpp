#include "analyzers/symbol/paste.hpp"

namespace abibot {

void paste_fuzz(std::string_view input) {
  read_paste(input);
}

}  // namespace abibot
