#include <string_view>

#include "bot/pins/reader.hpp"

namespace abibot {

void shell_script_fuzz(std::string_view input) {
  read_shell_script({"a.sh", input}, {.libraries = {{"a", {.name = "a", .refs = {"a"}}}}});
}

}  // namespace abibot
