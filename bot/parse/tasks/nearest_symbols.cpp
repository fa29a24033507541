#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/symbol/nearest.hpp"

namespace abibot {

std::string nearest_symbols_task(const TaskInput& input) {
  return encode(find_nearest(decode<SymbolQuestions>(input.request)));
}

}  // namespace abibot
