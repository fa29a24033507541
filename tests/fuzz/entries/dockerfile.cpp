#include <string_view>

#include "bot/pins/reader.hpp"

namespace abibot {

void dockerfile_fuzz(std::string_view input) {
  read_dockerfile({"Dockerfile", input}, {.libraries = {{"a", {.name = "a", .refs = {"ref"}}}}});
}

}  // namespace abibot
