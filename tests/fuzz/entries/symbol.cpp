#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/nearest.hpp"

namespace abibot {

void symbol_fuzz(std::string_view input) {
  const std::string symbol(trim(input));
  find_nearest(
      {.questions = {{.symbol = symbol, .demangled = symbol.find('(') != std::string::npos, .candidates = {0, 1}},
                     {.symbol = "_ZN5ferry4sendEi", .candidates = {0, 1}, .headers = {"api.h"}}},
       .provided = {"_ZN5ferry4sendEj", symbol},
       .headers = {{"api.h", symbol}}});
}

}  // namespace abibot
