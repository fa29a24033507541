#include <string_view>

#include "bot/recipe/recipe.hpp"

namespace abibot {

void dockerfile_fuzz(std::string_view input) {
  const Config config{.libraries = {{"a", {.name = "a", .refs = {"ref"}}}}};
  const Files files(FileTree{{"Dockerfile", std::string(input)},
                             {"pyproject.toml", "[project]\nname = 'p'\ndependencies = ['a==1']\n"},
                             {"requirements.txt", "a==1\n"}});
  ParsedFiles parsed(files, config);
  pins_in_dockerfile("Dockerfile", parsed);
}

}  // namespace abibot
