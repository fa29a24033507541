#include "bot/config/encoding.hpp"
#include "bot/config/layer.hpp"
#include "bot/config/yaml.hpp"

namespace abibot {

void configuration_fuzz(std::string_view input) {
  Config config;
  apply_layer(config, parse_yaml(decode_text(input)), {"file", true, "/"});
}

}  // namespace abibot
