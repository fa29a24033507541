#include <string_view>

#include "analyzers/image/manifest.hpp"

namespace abibot {

void image_manifest_fuzz(std::string_view input) {
  parse_image_config(input);
  parse_manifest(input);
}

}  // namespace abibot
