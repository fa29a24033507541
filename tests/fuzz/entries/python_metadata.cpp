#include "analyzers/archive/metadata.hpp"

namespace abibot {

void python_metadata_fuzz(std::string_view input) {
  parse_core_metadata(input);
}

}  // namespace abibot
