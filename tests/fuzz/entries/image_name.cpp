#include "bot/sources/oci/image_name.hpp"

#include <string_view>

#include "bot/sources/oci/registry_session.hpp"

namespace abibot {

void image_name_fuzz(std::string_view input) {
  parse_challenge(input);
  parse_image_name(input);
}

}  // namespace abibot
